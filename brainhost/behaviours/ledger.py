"""The runs that began and ended since the last reply."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brainhost.kernel.storage import NO_IDS, Ids


class Label(NamedTuple):
    name: str
    role: str
    is_leaf: bool


Args = dict[str, object] | None
Start = tuple[int, int, int, int, float, Args]  # run, agent, label, target, score

_STARTED = {"run": np.int64, "agent": np.int64, "name": np.int32, "target": np.int64, "score": np.float32}
_NO_STARTS = [np.zeros(0, element) for element in _STARTED.values()]


class Ledger:
    """Rows come singly from nodes and as columns from the roots, and keep their order of events."""

    def __init__(self) -> None:
        self.last_run = 0
        self.last_listed = 0  # runs above this began since the last reply
        self.starts: list[Start] = []
        self.stops: list[tuple[int, int]] = []  # run, agent
        self._labels: list[Label] = []
        self._numbers: dict[tuple[str, str, bool], int] = {}
        self._started: list[list[NDArray[Any]]] = []
        self._stopped: list[tuple[Ids, Ids]] = []
        self._args: list[Args] = []

    def label(self, name: str, role: str, is_leaf: bool) -> int:
        if (number := self._numbers.get((name, role, is_leaf))) is None:
            number = self._numbers[name, role, is_leaf] = len(self._labels)
            self._labels.append(Label(name, role, is_leaf))
        return number

    def start_many(
        self, agents: Ids, labels: NDArray[np.int32], targets: Ids, scores: NDArray[np.float32]
    ) -> Ids:
        self._gather()
        runs = np.arange(self.last_run + 1, self.last_run + 1 + len(agents), dtype=np.int64)
        self.last_run += len(runs)
        self._started.append([runs, agents, labels, targets, scores])
        self._args += [None] * len(runs)
        return runs

    def stop_many(self, runs: Ids, agents: Ids) -> None:
        self._gather()
        self._stopped.append((runs, agents))

    def _gather(self) -> None:
        if self.starts:
            *columns, args = zip(*self.starts, strict=True)
            self._started.append(list(map(np.array, columns, _STARTED.values())))
            self._args += args
            self.starts.clear()
        if self.stops:
            runs, agents = np.array(self.stops, np.int64).T
            self._stopped.append((runs, agents))
            self.stops.clear()

    def close(self) -> dict[str, Any]:
        """The reply's part about runs."""
        self._gather()
        runs, agents = _joined(self._stopped) or (NO_IDS, NO_IDS)
        started = _joined(self._started) or _NO_STARTS
        starts, stops = np.argsort(started[1], kind="stable"), np.argsort(agents, kind="stable")
        if len(runs) and runs.max() > self.last_listed:
            is_brief = runs > self.last_listed
            starts, stops = starts[~np.isin(started[0][starts], runs[is_brief])], stops[~is_brief[stops]]
        rows: dict[str, Any] = {key: column[starts] for key, column in zip(_STARTED, started, strict=True)}
        used = np.flatnonzero(np.bincount(rows["name"]))
        rows["name"] = np.searchsorted(used, rows["name"]).astype(np.int32)
        if any(self._args):
            rows["args"] = list(map(self._args.__getitem__, starts.tolist()))
        labels = [self._labels[number] for number in used.tolist()]
        self._started, self._stopped, self._args, self.last_listed = [], [], [], self.last_run
        return {
            "stopped": {"run": runs[stops], "agent": agents[stops]},
            "started": rows,
            "names": [label.name for label in labels],
            "roles": [label.role for label in labels],
            "leaves": [label.is_leaf for label in labels],
        }


def _joined(chunks: list[Any]) -> list[NDArray[Any]]:
    return list(chunks[0] if len(chunks) == 1 else map(np.concatenate, zip(*chunks, strict=True)))
