"""Orders or events that wait for the next snapshot."""

from collections import OrderedDict
from collections.abc import Iterable
from itertools import count
from typing import Any


class Mailbox:
    def __init__(self, *entity_keys: str) -> None:
        self._entity_keys = entity_keys
        self._numbers = count()
        self._items: OrderedDict[int, dict[str, Any]] = OrderedDict()
        self._naming: dict[int, set[int]] = {}  # for each entity, the items that name it

    def __len__(self) -> int:
        return len(self._items)

    def append(self, item: dict[str, Any]) -> None:
        number = next(self._numbers)
        self._items[number] = item
        for entity in self._named_by(item):
            self._naming.setdefault(entity, set()).add(number)

    def discard_naming(self, entities: Iterable[int]) -> None:
        for entity in entities:
            for number in list(self._naming.get(entity, ())):
                self._discard(number)

    def keep_newest(self, most: int) -> None:
        while len(self._items) > most:
            self._discard(next(iter(self._items)))

    def take(self) -> list[dict[str, Any]]:
        items = list(self._items.values())
        self._items.clear()
        self._naming.clear()
        return items

    def _named_by(self, item: dict[str, Any]) -> set[int]:
        return {item[key] for key in self._entity_keys if key in item}

    def _discard(self, number: int) -> None:
        for entity in self._named_by(self._items.pop(number)):
            self._naming[entity].remove(number)
            if not self._naming[entity]:
                del self._naming[entity]
