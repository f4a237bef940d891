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

_THE_WORLD = ""  # in place of a kind
_LONGEST_REASON = 500

log = logging.getLogger(__name__)


class Columns:
    """Some entities, a row each. A declared field is an attribute, and `id` has their ids.

    A number is float32, a bool is bool, an enum is int32, a vector has three columns, and an entity field
    gives the Columns of the entities that it names. The arrays are copies, and may be kept; this may not.
    """

    def __init__(self, reader: "_Reader", slots: Slots, kinds: tuple[str, ...]) -> None:
        self.__reader, self.__slots, self.__kinds = reader, slots, kinds

    def __len__(self) -> int:
        return len(self.__slots)

    def has(self, tag: str) -> NDArray[np.bool_]:
        return self.__reader.tag(tag, self.__slots)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_Columns__")):  # asked for by NumPy, copy and their kin
            raise AttributeError(name)
        return self.__reader.column(name, self.__slots, self.__kinds)


class _Reader:
    """The world, for the length of one call. Afterwards it moves on, and slots go to other entities."""

    def __init__(self, library: Library, world: World) -> None:
        self._library, self._world = library, world
        self.is_open = True

    def _open_world(self) -> World:
        if not self.is_open:
            raise RuntimeError("columns last only for the call that got them; keep arrays, such as agent.id")
        return self._world

    def _fields_of(self, kind: str) -> Mapping[str, Field]:
        return self._library.world if kind == _THE_WORLD else self._library.kinds[kind]

    def _are_of(self, kinds: tuple[str, ...], slots: Slots) -> NDArray[np.bool_]:
        is_wanted = np.zeros(len(self._world.kinds) + len(kinds) + 1, bool)
        is_wanted[[self._world.kind(kind).number for kind in kinds]] = True
        return is_wanted[self._world.kind_numbers[slots]]

    def tag(self, name: str, slots: Slots) -> NDArray[np.bool_]:
        world, symbol = self._open_world(), Symbol("tag", name)
        if not isinstance(name, str):
            raise TypeError(f'has takes the name of one tag, as in has("bow"), but this is {name!r}')
        return world.store_of(symbol).read("tag", slots, world.slots, world.number_of(symbol)).astype(bool)

    def column(self, name: str, slots: Slots, kinds: tuple[str, ...]) -> Any:
        world, is_world = self._open_world(), kinds == (_THE_WORLD,)
        declared = {kind: field for kind in kinds if (field := self._fields_of(kind).get(name))}
        if len({field.type for field in declared.values()}) > 1:
            raise TypeError(f"field '{name}' has different types in {' and '.join(declared)}")
        if declared:
            if len(declared) < len(kinds):  # a game may have sent it for a kind that does not declare it
                slots = slots * self._are_of(tuple(declared), slots)
            return self._read(name, declared, slots)
        if is_world and name == "time":
            return np.full(len(slots), world.time)
        if not is_world and name == "id":
            return world.ids[slots]
        if not is_world and name == "paused":
            return self._read(name, {"any": PAUSED}, slots)
        hint = suggest(name, [field for kind in kinds for field in self._fields_of(kind)])
        if name == "tags":
            hint = '; tags are read one at a time, as in agent.has("bow")'
        if any(name in brain.variables for brain in self._library.brains if set(brain.kinds) & set(kinds)):
            hint = "; it is a variable, and plugins cannot read variables"
        whose = "the world" if is_world else " or ".join(kinds) or "none"
        raise AttributeError(f"the library declares no field '{name}' for {whose}{hint}")

    def _read(self, name: str, declared: Mapping[str, Field], slots: Slots) -> Any:
        world, first = self._world, next(iter(declared.values()))
        store = world.field(name)
        if first.type == "vector":
            return store.vectors_at(slots)
        values = store.read(first.type, slots, world.slots, first.default)
        if first.type == "entity":
            for kind, field in declared.items():
                rows = self._are_of((kind,), slots) if len(declared) > 1 else True
                values[rows & ~self._are_of(field.kinds, values)] = 0
            kinds = dict.fromkeys(kind for each in declared.values() for kind in each.kinds)
            return Columns(self, values, tuple(kinds))
        for kind, field in declared.items():
            if field.default != first.default:
                rows = self._are_of((kind,), slots)
                values[rows] = store.read("number", slots[rows], world.slots, field.default)
        return values != 0 if first.type == "bool" else values


class PythonCalls:
    def __init__(self, library: Library, world: World, notices: Notices) -> None:
        self._library, self._world, self._notices = library, world, notices
        self.is_silent = False  # while explaining, which changes nothing
        self.interruption: BaseException | None = None  # it cannot pass through the kernel, so it waits here

    def answer(self, call: Hashable, agents: Slots, targets: Slots) -> NDArray[np.float32]:
        """NaN where the function fails, which scores 0."""
        assert isinstance(call, Call)
        failed = np.full(len(agents), np.nan, np.float32)
        if self.interruption:  # a slow function must not need a Ctrl-C for each batch
            return failed
        reader = _Reader(self._library, self._world)
        given = {
            "agent": Columns(reader, agents, call.agent_kinds),
            "target": Columns(reader, targets, call.target_kinds),
            "world": Columns(reader, np.full(len(agents), WORLD_SLOT, np.int32), (_THE_WORLD,)),
        }
        try:
            return _checked(
                call.input.function(**{name: given[name] for name in call.input.parameters}), len(agents)
            )
        except KeyboardInterrupt as interruption:
            self.interruption = interruption
        except BaseException as error:
            name, reason = call.input.name, f"{type(error).__name__}: {error}"[:_LONGEST_REASON]
            message = f"input '{name}' failed, and scores 0: {reason}"
            if not self.is_silent and self._notices.warn_once("input_failed", None, name, message):
                log.exception("input '%s' failed", name)
        finally:
            reader.is_open = False
        return failed

    def raise_interruption(self) -> None:
        interruption, self.interruption = self.interruption, None
        if interruption:
            raise interruption


def _checked(result: object, rows: int) -> NDArray[np.float32]:
    if isinstance(result, Columns):
        raise TypeError("it must return a column of numbers, but returned entities")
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
