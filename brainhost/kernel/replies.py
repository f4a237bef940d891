"""Turns a tick's stops and starts into the reply's columns."""

from typing import Any

import numpy as np

from brainhost.kernel.native import ffi, lib
from brainhost.kernel.rows import Rows
from brainhost.kernel.storage import Slots, pointer

_COLUMNS = {
    **dict.fromkeys(("stopped_runs", "stopped_agents", "runs", "agents", "targets"), (np.int64, "int64_t")),
    **dict.fromkeys(("names", "rows"), (np.int32, "int32_t")),
    "scores": (np.float32, "float"),
}


Columns = dict[str, Any]


class Lister:
    def __init__(self) -> None:
        self._struct = ffi.new("bh_reply *")
        self._make_room(0, 0)

    def __reduce__(self) -> tuple[object, ...]:
        return Lister, ()

    def _make_room(self, rows: int, labels: int) -> None:
        self._room, self._label_room, struct = 2 * rows + 64, 2 * labels + 64, self._struct
        self._columns = [np.empty(self._room, element) for element, _ in _COLUMNS.values()]
        for column, (name, (_, element)) in zip(self._columns, _COLUMNS.items(), strict=True):
            setattr(struct, name, pointer(column, element))
        self._labels, self._scratch = (
            ffi.new("int32_t[]", 2 * self._label_room),
            np.empty(lib.bh_reply_scratch(self._room), np.uint8),
        )
        struct.labels, struct.scratch = self._labels, ffi.from_buffer(self._scratch)

    def columns(
        self, stops: Rows, starts: Rows, last_listed: int, label_count: int
    ) -> tuple[Columns, Columns, Slots, list[int]]:
        """The stopped, the started, where those stood (good until the next call), and each name's label."""
        if len(stops) + len(starts) > self._room or label_count > self._label_room:
            self._make_room(len(stops) + len(starts), label_count)
        struct = self._struct
        struct.last_listed, struct.label_count = last_listed, label_count
        lib.bh_list_runs(
            struct, pointer(stops, "bh_stop"), len(stops), pointer(starts, "bh_start"), len(starts)
        )
        stopped_runs, stopped_agents, runs, agents, targets, names, rows, scores = self._columns
        ended, begun = slice(struct.stop_count), slice(struct.start_count)
        return (
            {"run": stopped_runs[ended].copy(), "agent": stopped_agents[ended].copy()},
            {
                "run": runs[begun].copy(),
                "agent": agents[begun].copy(),
                "name": names[begun].copy(),
                "target": targets[begun].copy(),
                "score": scores[begun].copy(),
            },
            rows[begun],
            ffi.unpack(self._labels, struct.name_count),
        )
