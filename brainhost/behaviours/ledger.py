"""Each agent's run, kept in columns, and the runs that began and ended in this tick."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brainhost.kernel.machine import BAR, CHANGE, RunColumns
from brainhost.kernel.storage import NO_IDS, Ids, IntMap, Slots, distinct, grown
from brainhost.world.world import World

FAILED_PAIR_SECONDS = 1.0
DUE_WITHIN = 1e-5
AT_ONCE = -math.inf


class Ledger:
    def __init__(self, world: World) -> None:
        self._world = world
        self.columns = RunColumns(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0), np.zeros(0, BAR))
        self.names = [""]  # decisions go by number, and a name keeps its number across reloads
        self._numbers: dict[str, int] = {}
        self._bar_deadlines = np.zeros(0)
        self._runs = NO_IDS
        self._agents_by_run = IntMap()
        self._last_run = 0
        self._stopped: list[tuple[Ids, Ids]] = []
        self.fit()

    def number_of(self, name: str) -> int:
        if name not in self._numbers:
            self._numbers[name] = len(self.names)
            self.names.append(name)
        return self._numbers[name]

    def fit(self) -> None:
        """Keeps up with the world's growth."""
        columns, capacity = self.columns, self._world.capacity
        if capacity > len(self._runs):
            self._runs = grown(self._runs, capacity)
            columns.decisions = grown(columns.decisions, capacity)
            columns.targets = grown(columns.targets, capacity)
            columns.next_think = grown(columns.next_think, capacity, AT_ONCE)

    def _stop(self, agents: Slots) -> None:
        agents = agents[self._runs[agents] != 0]
        runs = self._runs[agents]
        self._stopped.append((runs, self._world.ids[agents]))
        self._agents_by_run.erase(runs)
        self._runs[agents] = self.columns.decisions[agents] = self.columns.targets[agents] = 0

    def _end(self, agents: Slots) -> None:
        self._stop(agents)
        self.columns.next_think[agents] = AT_ONCE

    def _reported(self, runs: Ids) -> Slots:
        agents = distinct(self._agents_by_run.get(runs))
        return agents[np.flatnonzero(agents)]

    def settle(self, done: Ids, failed: Ids, departed: Slots) -> None:
        """Ends the runs that the game reported, and those whose agent or target was removed."""
        if len(done):
            self._end(self._reported(done))
        if len(failed):
            agents = self._reported(failed)
            self._bar(agents)
            self._end(agents)
        if len(departed):
            self._end(departed)
            self._end(np.flatnonzero(self._is_gone(self.columns.targets)).astype(np.int32))
        if len(bars := self.columns.bars):
            is_over = self._bar_deadlines <= self._world.time + DUE_WITHIN
            kept = ~(is_over | self._is_gone(bars["agent"]) | self._is_gone(bars["target"]))
            self.columns.bars, self._bar_deadlines = bars[kept], self._bar_deadlines[kept]

    def _is_gone(self, slots: Slots) -> NDArray[np.bool_]:
        is_gone: NDArray[np.bool_] = (slots != 0) & (self._world.kind_numbers[slots] == 0)
        return is_gone

    def _bar(self, agents: Slots) -> None:
        columns, new = self.columns, np.empty(len(agents), BAR)
        new["agent"], new["decision"], new["target"] = (
            agents,
            columns.decisions[agents],
            columns.targets[agents],
        )
        bars = np.concatenate([columns.bars, new])
        deadlines = np.append(self._bar_deadlines, np.full(len(new), self._world.time + FAILED_PAIR_SECONDS))
        order = np.argsort(bars["agent"], kind="stable")
        columns.bars, self._bar_deadlines = bars[order], deadlines[order]

    def barred_targets(self, agent: int, decision: str) -> dict[int, float]:
        """Each with the seconds that are left."""
        bars = self.columns.bars
        rows = (bars["agent"] == agent) & (bars["decision"] == self.number_of(decision))
        seconds = self._bar_deadlines[rows] - self._world.time
        return dict(zip(bars["target"][rows].tolist(), seconds.tolist(), strict=True))

    def keep_only(self, decisions: list[tuple[Slots, list[str]]]) -> None:
        """After a reload: stops each run whose agent is not listed with its decision, and wakes everyone."""
        is_lost = self.columns.decisions != 0
        for agents, names in decisions:
            is_lost[agents] &= ~np.isin(self.columns.decisions[agents], list(map(self.number_of, names)))
        self._stop(np.flatnonzero(is_lost).astype(np.int32))
        self.columns.next_think[:] = AT_ONCE

    def close_tick(self, changes_by_brain: list[NDArray[np.void]]) -> dict[str, Any]:
        """Applies the kernel's changes, and returns the reply's part about runs."""
        ids, columns = self._world.ids, self.columns
        changes = (
            changes_by_brain[0]
            if len(changes_by_brain) == 1
            else np.concatenate(changes_by_brain, dtype=CHANGE)
        )
        self._stop(changes["agent"])
        starts = changes[changes["decision"] != 0]
        starts = starts[np.argsort(ids[starts["agent"]], kind="stable")]
        agents, decisions, targets, scores = (
            np.ascontiguousarray(starts[name]) for name in CHANGE.names or ()
        )
        runs = np.arange(self._last_run + 1, self._last_run + 1 + len(agents), dtype=np.int64)
        self._last_run += len(runs)
        self._runs[agents], columns.decisions[agents], columns.targets[agents] = runs, decisions, targets
        self._agents_by_run.put(runs, agents)

        stopped_runs, stopped_agents = map(np.concatenate, zip(*self._stopped, strict=True))
        self._stopped.clear()
        order = np.argsort(stopped_agents, kind="stable")
        used = np.flatnonzero(np.bincount(decisions))
        return {
            "stopped": {"run": stopped_runs[order], "agent": stopped_agents[order]},
            "started": {
                "run": runs,
                "agent": ids[agents],
                "name": np.searchsorted(used, decisions).astype(np.int32),
                "target": ids[targets],
                "score": scores,
            },
            "names": [self.names[number] for number in used.tolist()],
            "roles": ["decision"] * len(used),
            "leaves": [True] * len(used),
        }
