"""Runs that are kept in columns, and that the kernel starts and ends: of root choices, and of routines."""

from collections.abc import Callable
from typing import Any

import numpy as np

from brainhost.kernel.machine import Machine
from brainhost.kernel.native import ffi, lib
from brainhost.kernel.rows import SEAT, START, STOP, Rows
from brainhost.kernel.storage import NO_IDS, NO_SLOTS, Bound, IntMap, Slots, grown, pointer


class _Runs(Bound):
    def __init__(self) -> None:
        self.seats: Rows = np.zeros(0, SEAT)  # by slot
        self.runs = NO_IDS
        self.agents_by_run = IntMap()
        self._labels = NO_SLOTS
        self.struct = ffi.new("bh_roots *")
        self._bind()

    def _bind(self) -> None:
        struct = self.struct
        struct.seats, struct.runs = pointer(self.seats, "bh_seat"), pointer(self.runs, "int64_t")
        struct.agents_by_run, struct.labels = self.agents_by_run.struct, pointer(self._labels, "int32_t")

    def grow(self, capacity: int) -> None:
        self.seats, self.runs = grown(self.seats, capacity), grown(self.runs, capacity)
        self.seats["agent"] = np.arange(capacity)
        self._bind()

    def use_labels(self, labels: Slots) -> None:
        self._labels = labels
        self._bind()

    def _rows_from(
        self, most_stops: int, most_starts: int, write: Callable[[Any], None]
    ) -> tuple[Rows, Rows]:
        struct, stops, starts = self.struct, np.empty(most_stops, STOP), np.empty(most_starts, START)
        struct.stops, struct.starts = pointer(stops, "bh_stop"), pointer(starts, "bh_start")
        struct.stop_count = struct.start_count = 0
        write(struct)
        return stops[: struct.stop_count], starts[: struct.start_count]


class RootRuns(_Runs):
    def end(self, machine: Machine, agents: Slots, turn: int) -> Rows:
        """Returns a STOP for each of them that had a run."""
        listed = pointer(agents, "int32_t"), len(agents)
        return self._rows_from(
            len(agents), 0, lambda roots: lib.bh_end_roots(machine.struct, roots, *listed, turn)
        )[0]

    def switch(self, machine: Machine, changes: Rows, last_run: int) -> tuple[Rows, Rows]:
        """Returns the STOPs and the STARTs, whose runs are numbered on from `last_run`."""
        count, listed = len(changes), pointer(changes, "bh_change")
        self.agents_by_run.reserve(count)
        self.struct.last_run = last_run
        return self._rows_from(
            count, count, lambda roots: lib.bh_switch_roots(machine.struct, roots, listed, count)
        )

    def note_again(self, machine: Machine) -> None:
        lib.bh_note_roots(machine.struct, self.struct.seats, len(self.seats))


class RoutineRuns(_Runs):
    def enter(self, machine: Machine, changes: Rows) -> Rows:
        """Puts agents at a routine's first step, or at none. Returns the STOPs."""
        listed = machine.steps, pointer(changes, "bh_change"), len(changes)
        return self._rows_from(
            len(changes), 0, lambda runs: lib.bh_enter_routines(machine.struct, runs, *listed)
        )[0]

    def walk(self, machine: Machine, agents: Slots, cause: int, last_run: int) -> tuple[Rows, Rows, Slots]:
        """Returns the STOPs, the STARTs, and each agent's answer."""
        count, step_count = len(agents), len(machine.steps)
        words = np.empty(2 * count + step_count + 1, np.int32)
        answers = pointer(words, "int32_t")
        walk = [
            (machine.steps, step_count, cause, pointer(agents, "int32_t"), count, answers, answers + count)
        ]
        self.agents_by_run.reserve(count)
        self.struct.last_run = last_run
        rows = self._rows_from(count, count, lambda runs: lib.bh_walk_routines(machine.struct, runs, walk))
        return *rows, words[:count]

    def note_again(self, machine: Machine) -> None:
        lib.bh_note_tasks(self.struct, machine.steps, len(self.seats))
