"""Which instruction set the kernel runs on."""

import os
from functools import cache
from itertools import count, takewhile

from brainhost.kernel.native import ffi, lib


class UnknownSimd(ValueError):
    pass


def available() -> list[str]:
    """Fastest first."""
    return [ffi.string(name).decode() for name in takewhile(bool, map(lib.bh_simd_name, count()))]


def use(name: str) -> None:
    lib.bh_simd_use(available().index(name))


@cache
def start() -> str:
    """Picks the fastest, or the one that BRAINHOST_SIMD names, and returns its name."""
    names = available()
    name = os.environ.get("BRAINHOST_SIMD") or names[0]
    if name not in names:
        raise UnknownSimd(f"BRAINHOST_SIMD is '{name}', but this machine runs {', '.join(names)}")
    use(name)
    return name
