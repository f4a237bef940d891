"""What a checked library holds. Expressions are terms by now, and names are resolved."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from brainhost.expressions import terms
from brainhost.expressions.terms import Term
from brainhost.expressions.values import Field
from brainhost.library.diagnostics import Diagnostic


@dataclass(frozen=True)
class Curve:
    shape: str
    numbers: tuple[
        float, ...
    ]  # a formula's parameters in the manual's order, or the points one after another


LINEAR = Curve("linear", (1, 0))


@dataclass(frozen=True)
class Consideration:
    name: str
    input: Term
    range: tuple[Term, Term]
    invert: bool
    curve: Curve
    output: tuple[float, float]
    weight: float


@dataclass(frozen=True)
class Points:
    name: str
    value: Term
    when: Term  # with the conditions of the lists around it


@dataclass(frozen=True)
class Condition:
    text: str
    term: Term


@dataclass(frozen=True)
class Targets:
    kinds: tuple[str, ...]
    entity: Term  # terms.TARGET, or for `ref` the expression
    within: Term | None = None
    nearest: int = 0
    includes_self: bool = False

    @property
    def is_ref(self) -> bool:
        return self.entity is not terms.TARGET


@dataclass(frozen=True)
class Decision:
    name: str
    targets: Targets | None
    when: tuple[Condition, ...]
    considerations: tuple[Consideration, ...]
    combine: str
    points: tuple[Points, ...] | None
    weight: Term
    priority: int
    momentum: float
    min_score: float
    band: tuple[float, float] = (-math.inf, math.inf)


@dataclass(frozen=True)
class Brain:
    name: str
    kinds: tuple[str, ...]
    interval: float
    decisions: tuple[Decision, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Library:
    """Brain files, checked and ready to run. Make one with `brainhost.load`; its parts are not public."""

    world: Mapping[str, Field]
    kinds: Mapping[str, Mapping[str, Field]]
    brains: tuple[Brain, ...]
    fields_read: frozenset[tuple[str | None, str]]  # the kind is None for the world
    warnings: tuple[Diagnostic, ...]

    def __repr__(self) -> str:
        return f"<Library of {', '.join(brain.name for brain in self.brains)}>"
