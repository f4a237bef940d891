"""Applies a snapshot to a world, whole or not at all."""

from collections.abc import Mapping

import numpy as np

from brainhost.expressions.scope import PAUSED
from brainhost.expressions.values import Field
from brainhost.kernel.intake import Intake
from brainhost.kernel.storage import WORLD_SLOT, Slots, forget_in_all
from brainhost.library.checked import Library
from brainhost.limits import Limits
from brainhost.world.admission import Admission, Admitted, unlisted
from brainhost.world.notices import Notices
from brainhost.world.parts import Column
from brainhost.world.snapshot import (
    EncodedTables,
    RelationRows,
    Snapshot,
    Table,
    Tags,
    read_snapshot,
    read_tables,
)
from brainhost.world.world import TAGS_PER_WORD, World, pair_keys

_WORLD_ROW: Slots = np.array([WORLD_SLOT], np.int32)
_HELD: dict[str, Column] = {"real": np.zeros(0), "integer": np.zeros(0, int), "vector": np.zeros((0, 3))}


def label(kind: str | None, field: str) -> str:
    return f"{'world' if kind is None else kind}.{field}"


def _misfit(declared: Field, column: Column) -> str | None:
    if (column.ndim == 2) != (declared.type == "vector"):
        return "vectors" if column.ndim == 2 else "plain numbers"
    return "floats, not 64-bit ids" if declared.type == "entity" and column.dtype.kind == "f" else None


def _declared(name: str, fields: Mapping[str, Field]) -> Field | None:
    return PAUSED if name == "paused" else fields.get(name)


class Ingest:
    def __init__(self, world: World, limits: Limits, notices: Notices) -> None:
        self._world, self._limits, self._notices = world, limits, notices
        self._admission = Admission(world, limits)
        self.forget_familiar_tables()

    def forget_familiar_tables(self) -> None:
        """For a new library, under which the same columns may not fit."""
        self._intake = Intake(self._world, self._limits.tables)

    def notice_misfit(self, kind: str | None, name: str, library: Library) -> None:
        """For a field that has another type since a reload."""
        declared = (library.world if kind is None else library.kinds[kind]).get(name)
        slots = _WORLD_ROW if kind is None else self._world.members((kind,))
        for held, like in _HELD.items():
            if (
                declared
                and (found := _misfit(declared, like))
                and self._world.field(name).holds_any(slots, held)
            ):
                message = f"{label(kind, name)} is now declared as {declared.type}, but was sent {found}"
                self._notices.warn_once(
                    "bad_value", kind, name, f"{message}; it reads as its default until it is sent again"
                )

    def take(self, message: Mapping[str, object], library: Library) -> tuple[Snapshot, Slots]:
        """Also returns the slots of those removed, which keep their ids until the next call."""
        snapshot, tables = read_snapshot(message, self._limits), message.get("tables")
        if not isinstance(tables, EncodedTables):
            return snapshot, self._apply(snapshot, self._admission.admit(snapshot), library)
        if not len(snapshot.removed) and self._intake.admits(tables.data):
            admitted = self._admission.admit(snapshot)
            # If a value is refused, storing all once more changes nothing, and gives the notice.
            if self._intake.store(tables.data):
                return snapshot, self._apply(snapshot, admitted, library)
        snapshot = snapshot._replace(tables=read_tables(tables.decode(tables.data), self._limits))
        departed = self._apply(snapshot, self._admission.admit(snapshot), library)
        self._learn_familiar_tables(snapshot.tables, library)
        return snapshot, departed

    def _learn_familiar_tables(self, tables: list[Table], library: Library) -> None:
        for table in tables:
            kind, fields = self._world.kinds[table.kind], library.kinds.get(table.kind, {})
            self._intake.allow_kind(table.kind, kind.number)
            for name, column in table.fields.items() if len(table.ids) else ():
                if not ((declared := _declared(name, fields)) and _misfit(declared, column)):
                    is_enum = declared is not None and declared.type == "enum"
                    self._intake.allow_column(
                        kind.number, name, column, self._world.field(name), is_enum=is_enum
                    )

    def _apply(self, snapshot: Snapshot, admitted: Admitted, library: Library) -> Slots:
        world = self._world
        if admitted.arrivals:
            world.make_room_for(admitted.arrivals)
        world.time = snapshot.time
        if len(admitted.leaving):
            world.remove(admitted.leaving)
        for number, table in enumerate(snapshot.tables):
            slots = admitted.slots[number]
            if not admitted.is_settled:
                slots = world.resolve(table.kind, table.ids, slots)
            if table.complete and world.kinds[table.kind].count > len(slots):
                world.remove(unlisted(world, table.kind, slots))
            if len(slots):
                self._store(table.kind, slots, table.fields, library.kinds.get(table.kind, {}))
            if table.tags:
                self._store_tags(slots, table.tags)
        if snapshot.world:
            self._store(None, _WORLD_ROW, snapshot.world, library.world)
        for name, rows in snapshot.relations.items():
            self._store_relation(name, rows)
        if snapshot.grids:
            world.grids.apply(snapshot.grids)
        return world.release_departed()

    def _store(
        self, kind: str | None, slots: Slots, columns: Mapping[str, Column], fields: Mapping[str, Field]
    ) -> None:
        world = self._world
        (world.world_fields_sent if kind is None else world.kinds[kind].fields_sent).update(columns)
        for name, column in columns.items():
            declared = _declared(name, fields)
            if declared and (found := _misfit(declared, column)):
                message = f"{label(kind, name)} is declared as {declared.type}, but was sent {found}"
                self._notices.warn_once("bad_value", kind, name, f"{message}; it was left as it was")
                continue
            is_enum = declared is not None and declared.type == "enum"
            row = world.field(name).store(slots, column, is_enum=is_enum)
            if row is not None:
                whose = "" if kind is None else f" of entity {world.ids[slots[row]]}"
                why = ", which is no 32-bit integer" if is_enum else ""
                message = (
                    f"{label(kind, name)}{whose} was sent {column[row].tolist()}{why}; it was left as it was"
                )
                self._notices.warn_once("bad_value", kind, name, message)

    def _store_tags(self, slots: Slots, tags: Tags) -> None:
        world = self._world
        number_of = {name: world.tag_number(name) for name in tags.distinct}
        numbers = np.fromiter(map(number_of.__getitem__, tags.names), np.int64, len(tags.names))
        rows = np.repeat(np.arange(len(slots)), tags.counts)
        words, bits = numbers // TAGS_PER_WORD, 1 << numbers % TAGS_PER_WORD
        forget_in_all(world.tag_words, slots)
        for number in {each // TAGS_PER_WORD for each in number_of.values()}:
            word, is_in_it = np.zeros(len(slots), np.int64), words == number
            np.bitwise_or.at(word, rows[is_in_it], bits[is_in_it])
            world.tag_words[number].store(slots, word)

    def _store_relation(self, name: str, rows: RelationRows) -> None:
        world = self._world
        sources, sinks = world.slots.get(rows.sources), world.slots.get(rows.sinks)
        with np.errstate(over="ignore"):
            values = rows.values.astype(np.float32) + np.float32(0)  # adding turns -0 into 0, which erases
        is_known, is_number = (sources != 0) & (sinks != 0), ~np.isnan(values)
        if len(odd := np.flatnonzero(~is_number | (~is_known & (values != 0)))):
            pair = f"{name}({rows.sources[odd[0]]}, {rows.sinks[odd[0]]})"
            why = "names an entity that is not in the world" if is_number[odd[0]] else "was sent nan"
            self._notices.warn_once(
                "bad_value", "relations", name, f"relation {pair} {why}; it was left as it was"
            )
        kept = is_known & is_number
        world.relation(name).put(pair_keys(sources[kept], sinks[kept]), values[kept].view(np.int32))
        world.relation(name).trim()
