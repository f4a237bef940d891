"""Lattice points, which the kernel hands over as numbers below -1, where a target's slot would be."""

import math

import numpy as np

from brainhost.kernel.rows import POINT_BITS
from brainhost.kernel.storage import Slots


def points_near(u: float, v: float, reach: float, spacing: float) -> Slots:
    """Those of a square around the circle, numbered as the kernel does."""
    if not (reach >= 0 and max(abs(u), abs(v)) / spacing < 2**24):
        return np.zeros(0, np.int32)
    columns, rows = (
        (
            np.arange(math.floor((at - reach) / spacing), math.ceil((at + reach) / spacing) + 1)
            + 2 ** (POINT_BITS - 1)
        )
        % 2**POINT_BITS
        for at in (u, v)
    )
    return np.sort((-(2**31) + (rows[:, None] << POINT_BITS) + columns).ravel()).astype(np.int32)
