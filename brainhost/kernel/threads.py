"""The threads that help the kernel with large worlds. All the games of a process share them."""

import os
import threading
from typing import Any, NamedTuple

from brainhost.kernel.native import ffi, lib

MOST = 256


class Crew(NamedTuple):
    struct: Any
    threads: int  # with the one that asks for help


crew = Crew(ffi.NULL, 1)
_kept_for_ever: list[Any] = []  # the threads never end


def cores() -> int:
    """Those that this process may use."""
    return min(
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, MOST
    )


def start(threads: int) -> None:
    """Games that begin or reload from now on use up to this many threads for a tick."""
    global crew
    _kept_for_ever.append(memory := ffi.new("uint64_t[]", lib.bh_crew_size() // 8 + 1))
    crew = Crew(ffi.cast("bh_crew *", memory), threads)
    lib.bh_crew_init(crew.struct)
    for _ in range(threads - 1):
        threading.Thread(target=lib.bh_crew_serve, args=[crew.struct], name="kernel", daemon=True).start()


def spare_a_core(is_needed: bool) -> None:
    """With every core busy, another game's thread may wait a whole time slice for one."""
    if crew.threads > 1:
        lib.bh_crew_limit(crew.struct, max(cores() - 1, 1) if is_needed else crew.threads)
