"""The run of each agent whose root is a choice among decisions. It is kept, and changed, in columns."""

import numpy as np
from numpy.typing import NDArray

from brainhost.behaviours.scene import Scene
from brainhost.kernel.rows import DONE, DROPPED, FAILED, SEAT, STARTED, STOPPED, Rows
from brainhost.kernel.storage import NO_IDS, Ids, IntMap, Slots, distinct, grown

# Why a seat is held.
ORDERED, PINNED = 1, 2


class Roots:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.seats: Rows = np.zeros(0, SEAT)  # by slot
        self.runs = NO_IDS
        self._agents_by_run = IntMap()
        self.fit()

    def fit(self) -> None:
        """Keeps up with the world's growth."""
        if (capacity := self._scene.world.capacity) > len(self.runs):
            self.seats, self.runs = grown(self.seats, capacity), grown(self.runs, capacity)
            self.seats["agent"] = np.arange(capacity)
            self.decisions, self.targets, self.holds = (
                self.seats[k] for k in ("decision", "target", "is_held")
            )

    def bind(self) -> None:
        """Makes a column of what each decision of the scene's plan needs here."""
        scene, options = self._scene, sorted(self._scene.plan.options.items())
        self._labels = np.zeros(len(options) + 1, np.int32)
        self._names = np.zeros(len(options) + 1, np.int32)
        self._failed_rests = np.zeros(len(options) + 1)
        self.has_body = np.zeros(len(options) + 1, bool)
        for number, option in options:
            decision = option.decision
            self._labels[number] = scene.ledger.label(decision.name, "decision", option.body is None)
            self._names[number] = scene.bars.number_of(decision.name)
            self._failed_rests[number] = decision.cooldown.failed
            self.has_body[number] = option.body is not None

    def running(self) -> Slots:
        return np.flatnonzero(self.decisions).astype(np.int32)

    def end(self, agents: Slots, turn: int | NDArray[np.uint8]) -> None:
        """The agents are distinct, and each has a run."""
        if not len(agents):
            return
        scene, turns = self._scene, np.full(len(agents), turn, np.uint8)
        scene.machine.note_seats(self.seats, agents, turns)
        runs = self.runs[agents]
        scene.ledger.stop_many(runs, scene.world.ids[agents])
        self._agents_by_run.erase(runs)
        self.runs[agents] = self.decisions[agents] = self.targets[agents] = self.holds[agents] = 0

    def finish(self, agents: Slots, result: int, *, hastens: bool = True) -> None:
        """Ends runs that are done or have failed. Their agents think at once, unless they are thinking."""
        if result == FAILED and len(barred := agents[self._failed_rests[self.decisions[agents]] > 0]):
            decisions = self.decisions[barred]
            self._scene.bars.add_many(
                barred, self._names[decisions], self.targets[barred], self._failed_rests[decisions]
            )
        self.end(agents, result)
        if hastens:
            self._scene.schedule.hasten(agents)

    def stop_any(self, agents: Slots, turn: int) -> None:
        self.end(agents[self.decisions[agents] != 0], turn)

    def report(self, done: Ids, failed: Ids) -> None:
        for runs, result in ((done, DONE), (failed, FAILED)):
            if len(runs):
                agents = distinct(self._agents_by_run.get(runs))
                self.finish(agents[(agents != 0) & ~self.has_body[self.decisions[agents]]], result)

    def lose_targets(self) -> None:
        """After a removal. A decision with a `do` may go on, with no target."""
        targets = self.targets
        agents = np.flatnonzero((targets != 0) & (self._scene.world.kind_numbers[targets] == 0)).astype(
            np.int32
        )
        self.finish(agents[~self.has_body[self.decisions[agents]]], FAILED)
        targets[agents] = 0

    def switch(self, changes: Rows) -> None:
        """Applies the kernel's changes, which are in id order."""
        scene, agents, decisions = self._scene, changes["row"], changes["decision"]
        before = self.decisions[agents]
        was_running = before != 0
        # A move to another target starts no cooldown.
        self.end(
            agents[was_running], np.where(before == decisions, DROPPED, STOPPED)[was_running].astype(np.uint8)
        )
        starts = changes[decisions != 0]
        agents, decisions, targets = np.ascontiguousarray(starts["row"]), starts["decision"], starts["target"]
        ids = scene.world.ids
        runs = scene.ledger.start_many(ids[agents], self._labels[decisions], ids[targets], starts["score"])
        self.runs[agents], self.decisions[agents], self.targets[agents] = runs, decisions, targets
        self.seats["began"][agents] = scene.world.time
        self._agents_by_run.put(runs, agents)
        self.note_starts(agents)

    def note_starts(self, agents: Slots) -> None:
        self._scene.machine.note_seats(self.seats, agents, np.full(len(agents), STARTED, np.uint8))
