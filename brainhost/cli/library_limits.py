"""The flags of every command that loads a library."""

from typing import Annotated

from brainhost.cli.options import limit
from brainhost.limits import DEEPEST_NESTING, LARGEST_LATTICE, Limits

Size = Annotated[int, limit("Keys and values in a library. Its other sizes follow in proportion.")]
Nesting = Annotated[int, limit("Nesting in a file, of nodes, and in an expression.", DEEPEST_NESTING)]
LatticePoints = Annotated[int, limit("Points in a lattice of targets.", LARGEST_LATTICE)]


def limits_of(size: int, nesting: int, lattice_points: int) -> Limits:
    return Limits(library_size=size, nesting=nesting, lattice_points=lattice_points)


def wider(one: Limits, other: Limits) -> Limits:
    return limits_of(
        max(one.library_size, other.library_size),
        max(one.nesting, other.nesting),
        max(one.lattice_points, other.lattice_points),
    )


def as_flags(limits: Limits) -> list[str]:
    return [
        f"--max-library-size={limits.library_size}",
        f"--max-nesting={limits.nesting}",
        f"--max-lattice-points={limits.lattice_points}",
    ]
