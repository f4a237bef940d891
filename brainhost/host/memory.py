"""The host's memory."""

import ctypes
import sys

import psutil

_M_ARENA_MAX = -8


def memory_bytes() -> int:
    return psutil.Process().memory_info().rss


def share_one_heap() -> None:
    """Call it before any thread starts.

    glibc gives each thread a heap, and keeps what was freed in one from the others. A large game moves
    between threads, and would leave its peak in each.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
