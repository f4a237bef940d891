"""A program bound to one world, and the calls that run it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from brainhost.kernel import simd
from brainhost.kernel.native import ffi, lib
from brainhost.kernel.program import Chooser, Decision, Program, Scan, Stage, Symbol
from brainhost.kernel.storage import FieldStore, Ids, IntMap, Slots, pointer

BAR = np.dtype([("agent", np.int32), ("decision", np.int32), ("target", np.int32)])
CHANGE = np.dtype([*BAR.descr, ("score", np.float32)])


class OutOfPairs(Exception):
    """The scans went past their budget."""


class WorldView(Protocol):
    """What a machine needs of a world."""

    ids: Ids
    kind_numbers: NDArray[np.int32]
    slots: IntMap
    time: float

    def store_of(self, symbol: Symbol) -> FieldStore: ...
    def number_of(self, symbol: Symbol) -> int: ...
    def relation(self, name: str) -> IntMap: ...
    def members(self, kinds: tuple[str, ...]) -> Slots: ...


@dataclass
class RunColumns:
    """By slot, but for `bars`, which are sorted by agent."""

    decisions: NDArray[np.int32]
    targets: Slots
    next_think: NDArray[np.float64]
    bars: NDArray[np.void]


def _enumerator(name: str) -> int:
    return int(getattr(lib, f"BH_{name.upper()}"))


class Machine:
    def __init__(self, program: Program, world: WorldView, number_of_name: Callable[[str], int]) -> None:
        simd.start()
        self._program, self._world = program, world
        self._kept: list[Any] = []  # C memory lives as long as its Python object
        self._stages: dict[int, Any] = {}
        self._choosers = [self._chooser(chooser, number_of_name) for chooser in program.choosers]
        self._paused = world.store_of(Symbol("field", "paused"))
        self._members: list[Slots | None] = [None] * len(program.groups)
        self._workspace = np.zeros(0, np.uint8)
        constants = [
            world.number_of(word) if isinstance(word, Symbol) else word for word in program.constants
        ]
        self._constants = np.repeat(np.array(constants, np.int32), lib.BH_WIDEST)
        self._struct = ffi.new("bh_machine *")
        self._struct.program = self._array("bh_program", [self._program_parts(program)])
        self._struct.world = self._world_struct = ffi.new("bh_world *")
        self._struct.constants = pointer(self._constants, "bh_word")
        self._struct.fields = self._array(
            "bh_field *", (world.store_of(name).struct for name in program.fields)
        )
        self._struct.relations = self._array(
            "bh_map *", (world.relation(n).struct for n in program.relations)
        )
        self._struct.members = self._member_structs = ffi.new("bh_members[]", len(program.groups))

    def _array(self, element: str, items: Iterable[Any]) -> Any:
        self._kept.append(array := ffi.new(f"{element}[]", list(items)))
        return array

    def _stage(self, stage: Stage) -> tuple[Any, ...]:
        code = [
            (_enumerator(f"op_{op}"), out, detail, [*args, *[~0] * (6 - len(args))])
            for op, out, detail, args in stage.code
        ]
        return (
            self._array("bh_instruction", code),
            len(code),
            self._array("int32_t", stage.results),
            len(stage.results),
        )

    def _scan(self, scan: Scan) -> tuple[Any, ...]:
        search = scan.group, scan.nearest, scan.centre, scan.radius, scan.exclude
        stages = self._stage(scan.filter), self._stage(scan.score)
        return _enumerator(scan.reduction), scan.memo, *search, *stages

    def _program_parts(self, program: Program) -> tuple[Any, ...]:
        return (
            self._array(
                "bh_spline", ((self._array("bh_piece", spline), len(spline)) for spline in program.splines)
            ),
            self._array("bh_group", ((g.position, g.radius, self._stage(g.keep)) for g in program.groups)),
            self._array(
                "bh_column", ((column.group, self._stage(column.stage)) for column in program.columns)
            ),
            self._array("bh_scan", map(self._scan, program.scans)),
            self._array("uint8_t", program.memos),
            *(len(program.groups), len(program.columns), len(program.scans), len(program.memos)),
            program.register_count,
        )

    def _chooser(self, chooser: Chooser, number_of_name: Callable[[str], int]) -> Any:
        # Decisions without a scan are cheap, and their scores let the others skip work.
        ranked = sorted(enumerate(chooser.decisions), key=lambda item: (-item[1].priority, item[1].scan >= 0))
        decisions = [
            (
                *(number_of_name(d.name), order, d.priority, d.momentum, d.min_score, *d.band, d.scan),
                *([self._stage(gate) for gate in d.gates], self._stage(d.main), self._stage(d.running)),
            )
            for order, d in ranked
        ]
        return self._array(
            "bh_chooser", [(self._array("bh_decision", decisions), len(decisions), chooser.interval)]
        )

    def begin(self, pair_budget: int) -> None:
        """Call this after the world has changed, and before `choose` or `evaluate`."""
        world, struct = self._world, self._struct
        ids, kinds = pointer(world.ids, "int64_t"), pointer(world.kind_numbers, "int32_t")
        self._world_struct[0] = (ids, kinds, world.slots.struct, world.time)
        for number, group in enumerate(self._program.groups):
            members = world.members(group.kinds)
            if members is not self._members[number]:
                self._members[number] = members
                self._member_structs[number] = (pointer(members, "int32_t"), len(members))
        size = lib.bh_workspace_size(struct)
        if size > len(self._workspace):
            self._workspace = np.zeros(size + size // 4, np.uint8)
            struct.workspace = ffi.from_buffer(self._workspace)
        struct.pairs_left = pair_budget
        lib.bh_begin(struct)

    def choose(self, chooser: int, agents: Slots, runs: RunColumns) -> NDArray[np.void]:
        """Returns a CHANGE for each agent whose pair is another now."""
        changes = np.empty(len(agents), CHANGE)
        running = pointer(runs.decisions, "int32_t"), pointer(runs.targets, "int32_t")
        bars = pointer(runs.bars, "bh_bar"), len(runs.bars)
        count = lib.bh_choose(
            self._struct,
            self._choosers[chooser],
            [(*running, pointer(runs.next_think, "double"), self._paused.struct, *bars)],
            [(pointer(agents, "int32_t"), len(agents))],
            pointer(changes, "bh_change"),
        )
        self._check_budget()
        return changes[:count]

    def evaluate(self, stage: Stage, agent: int, targets: Slots) -> NDArray[np.float32]:
        """A row for each of the stage's results, and a column for each target. The stage is the program's."""
        if id(stage) not in self._stages:
            self._stages[id(stage)] = self._array("bh_stage", [self._stage(stage)])
        out = np.empty((len(stage.results), len(targets)), np.float32)
        slots, words = pointer(targets, "int32_t"), pointer(out, "bh_word")
        lib.bh_evaluate(self._struct, self._stages[id(stage)], agent, slots, len(targets), words)
        self._check_budget()
        return out

    def _check_budget(self) -> None:
        if self._struct.pairs_left < 0:
            raise OutOfPairs


def final_scores(decision: Decision, scores: NDArray[np.float32], running_row: int) -> NDArray[np.float32]:
    """After momentum and the band."""
    final = scores.copy()
    low, high = decision.band
    struct = [{"momentum": decision.momentum, "low": low, "high": high}]
    lib.bh_finish(struct, pointer(final, "float"), len(final), running_row)
    return final
