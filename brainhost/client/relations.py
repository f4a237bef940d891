"""The client's copy of the numbers that the game gives for pairs of entities."""

from collections import defaultdict
from typing import Any

import numpy as np

from brainhost.client.values import narrowed

_Pair = tuple[str, int, int]  # the relation's name, from, to


class Relations:
    def __init__(self) -> None:
        self._values: dict[_Pair, float] = {}
        self._unsent: dict[_Pair, float] = {}
        self._pairs_of: defaultdict[int, set[_Pair]] = defaultdict(set)

    def set(self, name: str, source: int, target: int, value: float) -> None:
        pair = name, source, target
        if value != self._values.get(pair, 0):
            self._values[pair] = self._unsent[pair] = value
            self._pairs_of[source].add(pair)
            self._pairs_of[target].add(pair)

    def remove_entity(self, entity: int) -> None:
        for pair in list(self._pairs_of.get(entity, ())):
            self._forget(pair)
            self._unsent.pop(pair, None)
        self._pairs_of.pop(entity, None)

    def resend_all(self) -> None:
        self._unsent = dict(self._values)

    def take_unsent(self) -> dict[str, Any]:
        rows: defaultdict[str, list[tuple[int, int, float]]] = defaultdict(list)
        for pair, value in self._unsent.items():
            rows[pair[0]].append((*pair[1:], value))
            if value == 0:
                self._forget(pair)
        self._unsent.clear()
        return {name: _columns(pairs) for name, pairs in rows.items()}

    def _forget(self, pair: _Pair) -> None:
        del self._values[pair]
        for end in pair[1:]:
            self._pairs_of[end].discard(pair)


def _columns(pairs: list[tuple[int, int, float]]) -> dict[str, Any]:
    sources, targets, values = zip(*pairs, strict=True)
    return {
        "from": np.array(sources, np.int64),
        "to": np.array(targets, np.int64),
        "value": narrowed(np.array(values)),
    }
