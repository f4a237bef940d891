"""One game: a world, a library, and the tick that joins them. It has no socket, and reads no clock."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brainhost.behaviours.explain import Explainer
from brainhost.behaviours.ledger import Ledger
from brainhost.compiler.plan import BrainPlan, plan_of
from brainhost.errors import RequestError, TickTooLarge, bad_message
from brainhost.kernel.machine import Machine, OutOfPairs
from brainhost.kernel.storage import Slots
from brainhost.library.definitions import Library
from brainhost.library.loader import load
from brainhost.limits import Limits, past_limit
from brainhost.world import parts
from brainhost.world.ingest import Ingest, label
from brainhost.world.notices import Notices
from brainhost.world.snapshot import read_snapshot
from brainhost.world.world import World

LibraryOrPath = Library | str | os.PathLike[str]


def _loaded(library: LibraryOrPath) -> Library:
    return library if isinstance(library, Library) else load(library)


class Game:
    """Runs a library in this process. Snapshots and replies are the protocol's maps, with NumPy columns."""

    def __init__(self, library: LibraryOrPath, *, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._world = World()
        self._notices = Notices()
        self._ingest = Ingest(self._world, self._limits, self._notices)
        self._ledger = Ledger(self._world)
        self._is_reloaded = False
        self._just_declared: set[tuple[str | None, str]] = set()
        self._bind(_loaded(library))

    def _bind(self, library: Library, earlier: Library | None = None) -> None:
        self._library, self._plan = library, plan_of(library, earlier)
        self._machine = Machine(self._plan.program, self._world, self._ledger.number_of)
        self._awaited = sorted(library.fields_read, key=lambda field: label(*field))

    @property
    def schema(self) -> dict[str, Any]:
        """The fields that the library declares, with their types."""
        kinds = self._library.kinds
        return {
            "world": {name: field.type for name, field in self._library.world.items()},
            "kinds": {kind: {name: field.type for name, field in kinds[kind].items()} for kind in kinds},
        }

    def reload(self, library: LibraryOrPath) -> None:
        """Swaps the library, keeping the world and the runs. A LibraryError changes nothing."""
        library, old = _loaded(library), self._library
        self._just_declared |= {
            (kind, name)
            for kind, name in library.fields_read
            if name not in (old.world if kind is None else old.kinds.get(kind, ()))
        }
        self._bind(library, old)
        self._is_reloaded = True
        self._notices.allow_repeats()
        self._notices.withdraw("reloaded")
        self._notices.add("info", "reloaded", "the library was reloaded")

    def step(self, snapshot: Mapping[str, Any]) -> dict[str, Any]:
        """Applies a snapshot, lets the agents think, and returns the runs that ended and began."""
        checked = read_snapshot(parts.record(snapshot, "a snapshot"), self._limits)
        departed = self._ingest.apply(checked, self._library)
        ledger = self._ledger
        ledger.fit()
        ledger.settle(checked.done, checked.failed, departed)
        casts = [(plan, self._world.members(plan.brain.kinds)) for plan in self._plan.brains]
        if self._is_reloaded:
            ledger.keep_only(
                [(agents, [each.name for each in plan.brain.decisions]) for plan, agents in casts]
            )
        self._machine.begin(self._limits.pairs)
        changes = [self._choose(plan, agents) for plan, agents in casts]
        reply = {"type": "decisions", "tick": checked.tick, **ledger.close_tick(changes)}
        if self._is_reloaded:
            reply["schema"], self._is_reloaded = self.schema, False
        if self._awaited:
            self._notice_missing_fields()
        if notices := self._notices.take():
            reply["notices"] = notices
        return reply

    def explain(self, agent: int) -> dict[str, Any]:
        """What the agent would see if it thought now. It changes nothing."""
        world = self._world
        slot = int(world.slots.get(np.array([parts.entity_id(agent, "'agent'")], np.int64))[0])
        if not slot:
            raise bad_message(f"'agent' is {agent}, and the world has no such entity")
        kind = world.kind_name(slot)
        plan = next((plan for plan in self._plan.brains if kind in plan.brain.kinds), None)
        if plan is None:
            raise bad_message(f"'agent' is {agent}, but its kind, '{kind}', has no brain")
        self._machine.begin(self._limits.pairs)
        explainer = Explainer(world, self._machine, self._ledger, slot)
        try:
            pairs = explainer.pairs(plan)
        except OutOfPairs:
            raise RequestError("too_large", self._too_many_pairs(plan)) from None
        return {"type": "explanation", "agent": int(agent), "running": explainer.running(), "pairs": pairs}

    def _choose(self, plan: BrainPlan, agents: Slots) -> NDArray[np.void]:
        try:
            return self._machine.choose(plan.chooser, agents, self._ledger.columns)
        except OutOfPairs:
            raise TickTooLarge("too_large", self._too_many_pairs(plan)) from None

    def _too_many_pairs(self, plan: BrainPlan) -> str:
        unplaced = [
            label(kind, name)
            for kind, name in sorted(self._library.fields_read, key=str)
            if name == "position"
            and kind
            and self._world.kind(kind).count
            and name not in self._world.kind(kind).fields_sent
        ]
        cause = f"{unplaced[0]} was never sent" if unplaced else "a small 'within' makes them fewer"
        return past_limit(
            self._limits, "pairs", f"brain '{plan.brain.name}' has too many pairs to look at ({cause})"
        )

    def _notice_missing_fields(self) -> None:
        """A field is missed once its kind has an entity, and the game has seen it in a schema."""
        world, awaited = self._world, []
        for kind, name in self._awaited:
            if name in (world.world_fields_sent if kind is None else world.kind(kind).fields_sent):
                continue
            if (kind, name) in self._just_declared or (kind is not None and not world.kind(kind).count):
                awaited.append((kind, name))
            else:
                message = f"the library reads {label(kind, name)}, but the game has never sent it"
                self._notices.warn_once("missing_field", kind, name, message)
        self._awaited, self._just_declared = awaited, set()
