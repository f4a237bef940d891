"""A snapshot whose form has been checked, apart from any world."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brainhost.errors import bad_message
from brainhost.kernel.storage import NO_IDS, Ids
from brainhost.limits import Limits, check_limit
from brainhost.world import parts
from brainhost.world.parts import Column


@dataclass(frozen=True)
class Tags:
    counts: NDArray[np.int64]  # for each row
    names: list[str]  # all rows', one after another
    distinct: list[str]


@dataclass(frozen=True)
class Table:
    kind: str
    ids: Ids
    fields: dict[str, Column]
    tags: Tags | None
    complete: bool


@dataclass(frozen=True)
class RelationRows:
    sources: Ids
    sinks: Ids
    values: Column


@dataclass(frozen=True)
class Snapshot:
    tick: int
    time: float
    removed: Ids
    tables: list[Table]
    world: dict[str, Column]  # of one row each
    relations: dict[str, RelationRows]
    done: Ids
    failed: Ids
    unsupported: list[str]  # the keys that are in protocol 1, and that nothing reads yet


def read_snapshot(message: Mapping[str, object], limits: Limits) -> Snapshot:
    tables = parts.array(message.get("tables"), "'tables'")
    check_limit(limits, "tables", len(tables), "the snapshot has")
    world = parts.by_name(message.get("world"), "'world'")
    relations = parts.by_name(message.get("relations"), "'relations'")
    check_limit(limits, "fields", len(world) + len(relations))
    removed, done, failed = (
        NO_IDS if message.get(key) is None else parts.ids(message[key], f"'{key}'")
        for key in ("removed", "done", "failed")
    )
    return Snapshot(
        tick=parts.integer(message.get("tick"), "'tick'"),
        time=parts.finite(message.get("time"), "'time'"),
        removed=removed,
        tables=[_read_table(table, f"tables[{number}]", limits) for number, table in enumerate(tables)],
        world={name: parts.one_row(value, f"world.{name}") for name, value in world.items()},
        relations={name: _read_relation(rows, f"relations.{name}") for name, rows in relations.items()},
        done=done,
        failed=failed,
        unsupported=_unsupported(message),
    )


def _read_table(value: object, where: str, limits: Limits) -> Table:
    table = parts.record(value, where)
    kind = parts.name(table.get("kind"), f"{where}.kind")
    where = f"{where} ({kind})"
    ids = parts.ids(table.get("ids"), f"{where}.ids")
    fields, tags = {}, None
    sent = parts.by_name(table.get("fields"), f"{where}.fields")
    check_limit(limits, "fields", len(sent.keys() - {"tags"}))
    for name, column in sent.items():
        place = f"{where}.fields.{name}"
        if name == "tags":
            tags = _read_tags(column, place)
        else:
            fields[name] = parts.column(column, place)
        parts.check_length(tags.counts if tags and name == "tags" else fields[name], place, len(ids), "ids")
    return Table(kind, ids, fields, tags, parts.flag(table.get("complete"), f"{where}.complete"))


def _read_tags(value: object, where: str) -> Tags:
    rows: Any = parts.array(value, where)
    if set(map(type, rows)) <= {list, tuple, set, frozenset}:
        names = list(chain.from_iterable(rows))
        if set(map(type, names)) <= {str}:
            distinct = sorted(set(names))
            parts.name(max(distinct, key=len, default=""), f"a tag in {where}")
            return Tags(np.fromiter(map(len, rows), np.int64, len(rows)), names, distinct)
    raise bad_message(f"{where} must hold an array of strings for each entity")


def _read_relation(value: object, where: str) -> RelationRows:
    rows = parts.record(value, where)
    sources, sinks = (parts.ids(rows.get(key), f"{where}.{key}") for key in ("from", "to"))
    values = parts.column(rows.get("value"), f"{where}.value")
    parts.check_length(sinks, f"{where}.to", len(sources), "from")
    parts.check_length(values, f"{where}.value", len(sources), "from")
    if values.ndim != 1:
        raise bad_message(f"{where}.value must hold numbers, not vectors")
    if not (sources.all() and sinks.all()):
        raise bad_message(f"{where} names id 0, which means none")
    return RelationRows(sources, sinks, values)


def _unsupported(message: Mapping[str, object]) -> list[str]:
    orders = parts.array(message.get("orders"), "'orders'")
    for number, value in enumerate(orders):
        order = parts.record(value, f"orders[{number}]")
        parts.entity_id(order.get("agent"), f"orders[{number}].agent")
        parts.name(order.get("decision"), f"orders[{number}].decision")
        parts.optional(order, f"orders[{number}]", target=parts.entity_id)
    events = parts.array(message.get("events"), "'events'")
    for number, value in enumerate(events):
        event = parts.record(value, where := f"events[{number}]")
        parts.name(event.get("name"), f"{where}.name")
        parts.optional(event, where, to=parts.entity_id, source=parts.entity_id)
        parts.optional(event, where, position=parts.one_row, radius=parts.one_row, value=parts.one_row)
    grids = parts.by_name(message.get("grids"), "'grids'")
    for name, value in grids.items():
        parts.column(parts.record(value, f"grids.{name}").get("cells"), f"grids.{name}.cells")
    return [key for key, sent in (("orders", orders), ("events", events), ("grids", grids)) if sent]
