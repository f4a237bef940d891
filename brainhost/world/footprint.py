"""The memory that a world's entities and grids take. Limits on single counts leave their products open."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from brainhost.kernel.storage import SCALAR_BYTES, VECTOR_BYTES
from brainhost.world.grids import GridUpdate
from brainhost.world.parts import Column
from brainhost.world.world import TAGS_PER_WORD, World

_BARE_SLOT_BYTES = 250  # its id, seats, schedule and rows of a reply


def widths_of(columns: Iterable[Mapping[str, Column]]) -> dict[str, set[int]]:
    """By name, the bytes for a slot in each array that these columns need."""
    widths: defaultdict[str, set[int]] = defaultdict(lambda: {1})
    for by_name in columns:
        for name, column in by_name.items():
            widths[name].add(VECTOR_BYTES if column.ndim == 2 else SCALAR_BYTES)
    return widths


def bytes_after(
    world: World,
    arrivals: int,
    widths: Mapping[str, set[int]],
    tags: set[str],
    grids: Mapping[str, GridUpdate],
) -> int:
    """Once it has taken these. A field has room for every entity, whatever its kind."""
    fields = {name: store.widths for name, store in world.fields.items()}
    fields |= {name: new | fields.get(name, new) for name, new in widths.items()}
    words = -(-len(tags.union(world.tag_names)) // TAGS_PER_WORD)
    for_a_slot = (
        _BARE_SLOT_BYTES
        + sum(map(sum, fields.values()))
        + sum(sum(store.widths) for store in world.memories.values())
        + words * (1 + SCALAR_BYTES)
    )
    return for_a_slot * world.capacity_for(arrivals) + world.grids.bytes_after(grids)


def bytes_of(world: World) -> int:
    return bytes_after(world, 0, {}, set(), {})


def megabytes(size: int) -> int:
    return -(-size // 2**20)
