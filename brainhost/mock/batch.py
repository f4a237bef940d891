"""Runs of one name, as columns: what an action or the effect of an emit is given."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from brainhost.client import Run
from brainhost.mock.stage import Floats, Ids, Mask

_LARGEST_ARG = 1e6


class Batch:
    """Args come from a file that is being edited, so one that makes no sense reads as its default."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        self.agents: Ids = np.array([run.agent for run in runs], np.int64)
        self.targets: Ids = np.array([run.target for run in runs], np.int64)

    def __len__(self) -> int:
        return len(self.runs)

    def where(self, mask: Mask) -> "Batch":
        return self if mask.all() else Batch(list(compress(self.runs, mask)))

    def number(self, arg: str, default: ArrayLike) -> Floats:
        values = np.full(len(self), default, float)
        for row, run in enumerate(self.runs):
            if _is_usable(given := run.args.get(arg)):
                values[row] = given
        return values

    def point(self, arg: str, default: Floats) -> Floats:
        points = default.copy()
        for row, run in enumerate(self.runs):
            given = run.args.get(arg)
            if isinstance(given, list | tuple) and len(given) >= 2 and all(map(_is_usable, given)):
                points[row] = given[:2]
        return points


def _is_usable(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) <= _LARGEST_ARG
