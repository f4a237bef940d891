"""What the host holds, and whether it stays flat."""

import sys
from itertools import pairwise
from statistics import median
from typing import NamedTuple

_MEGABYTE = 2**20


class Reading(NamedTuple):
    megabytes: float
    descriptors: int
    threads: int


# Histories fill, and heaps and the pool of workers find their size, during the first two fifths.
_ROOM = Reading(megabytes=8, descriptors=2, threads=2)
PARTS = 5


def read(process):
    descriptors = process.num_handles() if sys.platform == "win32" else process.num_fds()
    return Reading(process.memory_info().rss / _MEGABYTE, descriptors, process.num_threads())


def by_part(readings):
    """The median of each fifth of the run."""
    ends = [len(readings) * part // PARTS for part in range(PARTS + 1)]
    parts = [readings[start : max(end, start + 1)] for start, end in pairwise(ends)]
    return [Reading(*map(median, zip(*part, strict=True))) for part in parts]


def growth(readings):
    """A line for each gauge that rose between the middle of the run and its end."""
    *_, middle, _, last = by_part(readings)
    rows = zip(Reading._fields, middle, last, _ROOM, strict=True)
    return [f"{name} rose from {was:g} to {now:g}" for name, was, now, room in rows if now > was + room]
