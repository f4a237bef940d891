"""The parts of a YAML document, each with its place."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from brainhost.library.diagnostics import Place

CHARACTERS_A_VALUE = 32

# YAML 1.2's core schema, in which `on` and `no` are text.
_DECIMAL = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_OTHER_BASE = re.compile(r"0x[0-9a-fA-F]{1,16}|0o[0-7]{1,22}")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_TRUTHS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass(frozen=True, eq=False)
class Scalar:
    place: Place
    end: int
    text: str
    style: str = ""  # a quote, | or >; = for what follows that sign in an arg; nothing if plain

    @cached_property
    def value(self) -> float | bool | str | None:
        text = self.text
        if self.style:
            return text
        if text in _NULLS:
            return None
        if _DECIMAL.fullmatch(text):
            return float(text)
        if _OTHER_BASE.fullmatch(text):
            return float(int(text, 0))
        if _NOT_FINITE.fullmatch(text):
            return float(text.replace(".", ""))
        return _TRUTHS.get(text, text)

    @property
    def size(self) -> int:
        """What it counts for against the limits."""
        return 1 + len(self.text) // CHARACTERS_A_VALUE

    def place_of(self, offset: int) -> Place:
        """Of a character of the stripped text, though quotes, escapes and folded lines lie between."""
        source, index = self.place.source.text, self.place.index
        if self.style in ("|", ">"):
            index = source.find("\n", index)
        elif self.style:
            index += 1
        place, written = self.place, self.text.strip()[: offset + 1].rstrip()
        if written and source.startswith(written, index, self.end):
            return Place(place.source, index + len(written) - 1)
        for character in "".join(written.split()):
            index = source.find(character, index, self.end) + 1
            if not index:
                break
            place = Place(self.place.source, index - 1)
        return place


class Layout(NamedTuple):
    """Where the text of a list or a map lies, without its anchor."""

    is_flow: bool
    start: int
    end: int
    last_end: int  # of its last value, or of its opening bracket


@dataclass(frozen=True, eq=False)
class Seq:
    place: Place
    layout: Layout
    items: list["Node"] = field(default_factory=list)

    @cached_property
    def size(self) -> int:
        return 1 + sum(item.size for item in self.items)


@dataclass(frozen=True)
class Entry:
    key: Scalar
    value: "Node"


@dataclass(frozen=True, eq=False)
class Map:
    place: Place
    layout: Layout
    entries: dict[str, Entry] = field(default_factory=dict)

    @cached_property
    def size(self) -> int:
        return 1 + sum(entry.key.size + entry.value.size for entry in self.entries.values())


Node = Scalar | Seq | Map


def is_null(node: Node) -> bool:
    return isinstance(node, Scalar) and node.value is None
