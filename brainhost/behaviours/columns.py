"""What a Python input is given, and what becomes of its answer."""

import logging
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brainhost.expressions.python_inputs import Call
from brainhost.expressions.scope import PAUSED
from brainhost.expressions.values import Field
from brainhost.kernel.program import Symbol
from brainhost.kernel.storage import WORLD_SLOT, Slots
from brainhost.library.checked import Library
from brainhost.spelling import suggest
from brainhost.world.notices import Notices
from brainhost.world.world import World

log = logging.getLogger(__name__)


class Columns:
    """Some entities, a row each. A declared field is an attribute, and `id` has their ids.

    A number is float32, a bool is bool, an enum is int32, a vector has three columns, and an entity field
    gives the Columns of the entities that it names.
    """

    def __init__(self, calls: "PythonCalls", slots: Slots, kinds: Mapping[str, Mapping[str, Field]]) -> None:
        self.__calls, self.__slots, self.__kinds = calls, slots, kinds

    def __len__(self) -> int:
        return len(self.__slots)

    def has(self, tag: str) -> NDArray[np.bool_]:
        world, symbol = self.__calls.world, Symbol("tag", tag)
        found: NDArray[np.bool_] = (
            world.store_of(symbol).read("tag", self.__slots, world.slots, world.number_of(symbol)) != 0
        )
        return found

    def __getattr__(self, name: str) -> Any:
        declared = {kind: fields[name] for kind, fields in self.__kinds.items() if name in fields}
        if name == "paused":
            declared = {"any": PAUSED}
        if declared:
            return self.__calls.column(name, declared, self.__slots)
        if name == "id":
            return self.__calls.world.ids[self.__slots]
        if name == "time" and "" in self.__kinds:
            return np.full(len(self), self.__calls.world.time)
        whose = " or ".join(kind or "the world" for kind in self.__kinds) or "none"
        names = [field for fields in self.__kinds.values() for field in fields]
        raise AttributeError(f"the library declares no field '{name}' for {whose}{suggest(name, names)}")


class PythonCalls:
    def __init__(self, library: Library, world: World, notices: Notices) -> None:
        self.world, self._library, self._notices = world, library, notices
        self.is_silent = False  # while explaining, which changes nothing
        self.interruption: BaseException | None = None  # it cannot pass through the kernel, so it waits here

    def _columns(self, slots: Slots, kinds: tuple[str, ...]) -> Columns:
        return Columns(self, slots, {kind: self._library.kinds[kind] for kind in kinds})

    def column(self, name: str, declared: Mapping[str, Field], slots: Slots) -> Any:
        world, first = self.world, next(iter(declared.values()))
        store = world.field(name)
        if first.type == "vector":
            return store.vectors_at(slots)
        values = store.read(first.type, slots, world.slots, first.default)
        if first.type == "entity":
            kinds = tuple(dict.fromkeys(kind for each in declared.values() for kind in each.kinds))
            is_of_kind = np.isin(world.kind_numbers[values], [world.kind(kind).number for kind in kinds])
            return self._columns(values * is_of_kind, kinds)
        for kind, field in declared.items():
            if field.default != first.default:
                rows = world.kind_numbers[slots] == world.kind(kind).number
                values[rows] = store.read("number", slots[rows], world.slots, field.default)
        return values != 0 if first.type == "bool" else values

    def answer(self, call: Hashable, agents: Slots, targets: Slots) -> NDArray[np.float32]:
        """NaN where the function fails, which scores 0."""
        assert isinstance(call, Call)
        given = {
            "agent": self._columns(agents, call.agent_kinds),
            "target": self._columns(targets, call.target_kinds),
            "world": Columns(self, np.full(len(agents), WORLD_SLOT, np.int32), {"": self._library.world}),
        }
        try:
            return _checked(
                call.input.function(**{name: given[name] for name in call.input.parameters}), len(agents)
            )
        except KeyboardInterrupt as interruption:
            self.interruption = interruption
        except BaseException as error:
            name = call.input.name
            message = f"input '{name}' failed, and scores 0: {type(error).__name__}: {error}"
            if not self.is_silent and self._notices.warn_once("input_failed", None, name, message):
                log.exception("input '%s' failed", name)
        return np.full(len(agents), np.nan, np.float32)

    def raise_interruption(self) -> None:
        interruption, self.interruption = self.interruption, None
        if interruption:
            raise interruption


def _checked(result: object, rows: int) -> NDArray[np.float32]:
    column = np.asarray(result)
    if column.dtype.kind not in "biuf":
        found = f"an array of {column.dtype}" if column.ndim else type(result).__name__
        raise TypeError(f"it must return a column of numbers, but returned {found}")
    if column.shape != (rows,):
        raise ValueError(
            f"it must return one number for each row, shape ({rows},), but returned shape {column.shape}"
        )
    with np.errstate(over="ignore"):
        return column.astype(np.float32)
