"""Memory that NumPy owns and the kernel reads."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from brainhost.kernel.native import ffi, lib

Slots = NDArray[np.int32]
Ids = NDArray[np.int64]
T = TypeVar("T", bound=np.generic)

WORLD_SLOT: int = lib.BH_WORLD
NO_SLOTS: Slots = np.zeros(0, np.int32)
NO_IDS: Ids = np.zeros(0, np.int64)

ELEMENTS: dict[tuple[np.dtype[Any], tuple[int, ...]], int] = {
    (np.dtype(np.float32), ()): lib.BH_F32,
    (np.dtype(np.float64), ()): lib.BH_F64,
    (np.dtype(np.uint8), ()): lib.BH_U8,
    (np.dtype(np.int32), ()): lib.BH_I32,
    (np.dtype(np.int64), ()): lib.BH_I64,
    (np.dtype(np.float32), (2,)): lib.BH_F32X2,
    (np.dtype(np.float32), (3,)): lib.BH_F32X3,
}


def pointer(array: NDArray[Any], element: str) -> Any:
    """Valid for as long as the array is kept."""
    return ffi.from_buffer(f"{element}[]", array)


def grown(array: NDArray[T], length: int, fill: float = 0) -> NDArray[T]:
    larger = np.zeros((length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    if fill:
        larger[len(array) :] = fill
    return larger


def distinct(values: NDArray[T]) -> NDArray[T]:
    """Sorted. np.unique is many times slower, and its first call stalls a tick with an import."""
    ordered = np.sort(values)
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


class IntMap:
    """From non-zero 64-bit keys to 32-bit values, a column at a time. A missing key reads as 0."""

    def __init__(self) -> None:
        self.struct = ffi.new("bh_map *")
        self._allocate(16)

    def _allocate(self, capacity: int) -> None:
        self._keys = np.zeros(capacity, np.int64)
        self._values = np.zeros(capacity, np.int32)
        self.struct[0] = (pointer(self._keys, "int64_t"), pointer(self._values, "int32_t"), capacity - 1, 0)

    def __len__(self) -> int:
        return int(self.struct.count)

    def keys(self) -> Ids:
        return self._keys[np.flatnonzero(self._keys)]

    def get(self, keys: Ids) -> NDArray[np.int32]:
        values = np.empty(len(keys), np.int32)
        lib.bh_map_get(self.struct, pointer(keys, "int64_t"), len(keys), pointer(values, "int32_t"))
        return values

    def put(self, keys: Ids, values: NDArray[np.int32]) -> None:
        """A value of 0 erases its key."""
        needed = 2 * (len(self) + int(np.count_nonzero(values)))
        if needed > len(self._keys):
            kept_keys, kept_values = self.keys(), self._values[self._keys != 0]
            self._allocate(1 << needed.bit_length())
            self.put(kept_keys, kept_values)
        lib.bh_map_put(self.struct, pointer(keys, "int64_t"), len(keys), pointer(values, "int32_t"))

    def erase(self, keys: Ids) -> None:
        self.put(keys, np.zeros(len(keys), np.int32))


class FieldStore:
    """One field's values by slot, as they were sent."""

    def __init__(self, capacity: int) -> None:
        self.struct = ffi.new("bh_field *")
        self._holds = np.zeros(capacity, np.uint8)
        self._scalars = np.zeros(0, np.int64)
        self._vectors = np.zeros((0, 3), np.float32)
        self._refused_row = ffi.new("int32_t *")
        self._bind()

    def _bind(self) -> None:
        self.struct[0] = (
            pointer(self._holds, "uint8_t"),
            pointer(self._scalars, "bh_scalar"),
            pointer(self._vectors, "float"),
        )

    def grow(self, capacity: int) -> None:
        self._holds = grown(self._holds, capacity)
        self._scalars = grown(self._scalars, capacity if len(self._scalars) else 0)
        self._vectors = grown(self._vectors, capacity if len(self._vectors) else 0)
        self._bind()

    def store(self, slots: Slots, column: NDArray[Any], *, is_enum: bool = False) -> int | None:
        """Returns a row that was left as it was, if there is one. The column's type is one of ELEMENTS."""
        if column.ndim == 2 and not len(self._vectors):
            self._vectors = grown(self._vectors, len(self._holds))
            self._bind()
        elif column.ndim == 1 and not len(self._scalars):
            self._scalars = grown(self._scalars, len(self._holds))
            self._bind()
        element = ELEMENTS[column.dtype, column.shape[1:]]
        rows, data = pointer(slots, "int32_t"), ffi.from_buffer(column)
        refused = lib.bh_field_store(self.struct, rows, len(slots), data, element, is_enum, self._refused_row)
        return int(self._refused_row[0]) if refused else None

    def forget(self, slots: Slots) -> None:
        self._holds[slots] = lib.BH_HOLDS_NOTHING
