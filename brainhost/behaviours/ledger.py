"""The runs that began and ended since the last reply."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from brainhost.kernel.replies import Lister
from brainhost.kernel.rows import START, STOP, Rows


class Label(NamedTuple):
    name: str
    role: str
    is_leaf: bool


Args = dict[str, object] | None
Start = tuple[int, int, int, float, int, Args]  # a START's parts, and its args

_PARTS, _ARGS = itemgetter(slice(-1)), itemgetter(-1)


def with_point(args: Args, point: list[float] | None) -> Args:
    return {"point": point, **(args or {})} if point else args


class Ledger:
    """Rows come singly from nodes and as columns from the roots, and keep their order of events."""

    def __init__(self) -> None:
        self.last_run = 0
        self.last_listed = 0  # runs above this began since the last reply
        self.starts: list[Start] = []
        self.stops: list[tuple[int, int]] = []  # run, agent
        self._labels: list[Label] = []
        self._numbers: dict[tuple[str, str, bool], int] = {}
        self._lister = Lister()
        self._started: list[Rows] = []
        self._stopped: list[Rows] = []
        self._args: dict[int, Args] = {}  # by row, for those that have any

    def label(self, name: str, role: str, is_leaf: bool) -> int:
        if (number := self._numbers.get((name, role, is_leaf))) is None:
            number = self._numbers[name, role, is_leaf] = len(self._labels)
            self._labels.append(Label(name, role, is_leaf))
        return number

    def start_many(self, starts: Rows, args: Mapping[int, Args] | None = None) -> None:
        """Their runs are numbered on from `last_run`. `args` are by row."""
        self._gather()
        if args:
            before = sum(map(len, self._started))
            self._args.update((before + row, each) for row, each in args.items())
        self._started.append(starts)
        self.last_run += len(starts)

    def stop_many(self, stops: Rows) -> None:
        self._gather()
        self._stopped.append(stops)

    def _gather(self) -> None:
        if self.starts:
            if any(args := list(map(_ARGS, self.starts))):
                self._args.update(enumerate(args, sum(map(len, self._started))))
            self._started.append(np.fromiter(map(_PARTS, self.starts), START, len(self.starts)))
            self.starts.clear()
        if self.stops:
            self._stopped.append(np.fromiter(self.stops, STOP, len(self.stops)))
            self.stops.clear()

    def close(self) -> dict[str, Any]:
        """The reply's part about runs."""
        self._gather()
        stops, starts = _joined(self._stopped, STOP), _joined(self._started, START)
        stopped, started, rows, used = self._lister.columns(
            stops, starts, self.last_listed, len(self._labels)
        )
        if self._args:
            started["args"] = list(map(self._args.get, rows.tolist()))
        labels = [self._labels[number] for number in used]
        self._started, self._stopped, self._args, self.last_listed = [], [], {}, self.last_run
        return {
            "stopped": stopped,
            "started": started,
            "names": [label.name for label in labels],
            "roles": [label.role for label in labels],
            "leaves": [label.is_leaf for label in labels],
        }


def _joined(chunks: list[Rows], row: np.dtype[Any]) -> Rows:
    # As bytes, since NumPy is slow to join rows that have fields.
    return (
        chunks[0] if len(chunks) == 1 else np.frombuffer(b"".join(chunk.tobytes() for chunk in chunks), row)
    )
