"""What each agent knows of other entities, in memory that the kernel reads and writes."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from brainhost.kernel.native import ffi, lib
from brainhost.kernel.storage import Bound, FieldStore, Slots, grown, pointer

_LEAST_ROOM = 1024


class Knowledge(Bound):
    _numbers = ("used", "room")

    def __init__(self, position: FieldStore, capacity: int) -> None:
        self.struct, self._position = ffi.new("bh_knowledge *"), position
        self._lists = np.zeros((0, 4), np.int32)
        self._store = np.zeros(0, np.uint8)
        self.grow(capacity)

    def __len__(self) -> int:
        return int(self._lists[:, 1].sum())

    def grow(self, capacity: int) -> None:
        self._lists = grown(self._lists, capacity)
        self._bind()

    def _bind(self) -> None:
        struct = self.struct
        struct.lists = pointer(self._lists, "bh_list")
        struct.position, struct.store = self._position.struct, pointer(self._store, "bh_known")

    def drop_removed(self, kind_numbers: NDArray[np.int32]) -> None:
        if self.struct.used:
            lib.bh_pack_knowledge(self.struct, len(self._lists), pointer(kind_numbers, "int32_t"), ffi.NULL)

    def write(self, agents: Slots, kind_numbers: NDArray[np.int32], attempt: Callable[[Slots], int]) -> None:
        """`attempt` returns for how many of the agents there was room. The rest try again with more."""
        least = _LEAST_ROOM
        while len(agents := agents[attempt(agents) :]):
            room = max(2 * len(self) + _LEAST_ROOM, least)
            if room >= 2**31:
                raise MemoryError("agents know of too many entities")
            store = np.empty(room * ffi.sizeof("bh_known"), np.uint8)
            lib.bh_pack_knowledge(
                self.struct, len(self._lists), pointer(kind_numbers, "int32_t"), pointer(store, "bh_known")
            )
            self._store, self.struct.room, least = store, room, room + room // 2

    def hear(self, agents: Slots, source: int, at: Sequence[float], time: float) -> int:
        heard = [{"time": time, "at": at, "entity": source, "is_just_heard": 1}]
        return int(lib.bh_hear(self.struct, pointer(agents, "int32_t"), len(agents), heard))
