"""The stops and starts of a tick, which the kernel writes down and then sorts into the reply's columns."""

from typing import Any

import numpy as np

from brainhost.kernel.native import ffi, lib
from brainhost.kernel.rows import START, STOP, Rows
from brainhost.kernel.storage import Bound, Slots, grown, pointer

_COLUMNS = {
    **dict.fromkeys(("stopped_runs", "stopped_agents", "runs", "agents", "targets"), (np.int64, "int64_t")),
    **dict.fromkeys(("names", "rows"), (np.int32, "int32_t")),
    "scores": (np.float32, "float"),
}
_USUAL_ROWS = 1024

Columns = dict[str, Any]


class _Reply:
    """Room for the columns, which the usual reply shares with the one before it."""

    def __init__(self, rows: int, labels: int) -> None:
        self.struct, self.label_room = ffi.new("bh_reply *"), labels
        self.columns = [np.empty(rows, element) for element, _ in _COLUMNS.values()]
        for column, (name, (_, element)) in zip(self.columns, _COLUMNS.items(), strict=True):
            setattr(self.struct, name, pointer(column, element))
        self.struct.labels = self.labels = ffi.new("int32_t[]", 2 * labels)
        self.struct.scratch = self._scratch = ffi.from_buffer(np.empty(lib.bh_reply_scratch(rows), np.uint8))

    def __reduce__(self) -> tuple[object, ...]:
        return _Reply, (_USUAL_ROWS, self.label_room)


class Book(Bound):
    _numbers = ("stop_count", "start_count")

    def __init__(self) -> None:
        self.struct = ffi.new("bh_book *")
        self._stops: Rows = np.zeros(0, STOP)
        self._starts: Rows = np.zeros(0, START)
        self._reply = _Reply(_USUAL_ROWS, 0)

    def _bind(self) -> None:
        self.struct.stops, self.struct.starts = (
            pointer(self._stops, "bh_stop"),
            pointer(self._starts, "bh_start"),
        )

    def __getstate__(self) -> tuple[dict[str, Any], str, dict[str, Any]]:
        state = super().__getstate__()
        state[0].update(_stops=self._stops[: self.struct.stop_count], _starts=self.starts_from(0))
        return state

    def starts_from(self, first: int) -> Rows:
        return self._starts[first : self.struct.start_count]

    def reserve(self, more: int) -> None:
        """For that many stops, and as many starts."""
        stops, starts = self.struct.stop_count + more, self.struct.start_count + more
        if stops > len(self._stops) or starts > len(self._starts):
            self._stops = grown(self._stops[: stops - more], max(stops + stops // 4, len(self._stops)))
            self._starts = grown(self._starts[: starts - more], max(starts + starts // 4, len(self._starts)))
            self._bind()

    def add(self, stops: Rows, starts: Rows) -> None:
        self.reserve(max(len(stops), len(starts)))
        struct = self.struct
        ffi.memmove(struct.stops + struct.stop_count, stops, stops.nbytes)
        ffi.memmove(struct.starts + struct.start_count, starts, starts.nbytes)
        struct.stop_count += len(stops)
        struct.start_count += len(starts)

    def close(self, last_listed: int, label_count: int) -> tuple[Columns, Columns, Slots, list[int]]:
        """The stopped, the started, where those stood (good until the next call), and each name's label."""
        if label_count > self._reply.label_room:
            self._reply = _Reply(_USUAL_ROWS, 2 * label_count)
        row_count = self.struct.stop_count + self.struct.start_count
        reply = self._reply if row_count <= _USUAL_ROWS else _Reply(row_count, label_count)
        lib.bh_close_book(self.struct, last_listed, label_count, listed := reply.struct)
        stopped_runs, stopped_agents, runs, agents, targets, names, rows, scores = reply.columns
        ended, begun = slice(listed.stop_count), slice(listed.start_count)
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
            ffi.unpack(reply.labels, listed.name_count),
        )
