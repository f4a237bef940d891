"""A compiled library, as plain data. `c_kernel/brainhost.h` says what each part means."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from brainhost.kernel.native import lib

IN_AGENT: int = lib.BH_IN_AGENT
IN_TARGET: int = lib.BH_IN_TARGET
IN_NEED: int = lib.BH_IN_NEED
INPUTS: int = lib.BH_INPUTS


class Instruction(NamedTuple):
    op: str
    out: int
    detail: int
    args: tuple[int, ...]


@dataclass(frozen=True)
class Stage:
    code: tuple[Instruction, ...] = ()
    results: tuple[int, ...] = ()


class Symbol(NamedTuple):
    """A name whose number or storage each world decides."""

    role: Literal["field", "tag", "tag_bit", "kind_number"]
    name: str


class Piece(NamedTuple):
    x: float
    width: float
    coefficients: tuple[float, float, float, float]


@dataclass(frozen=True)
class Group:
    kinds: tuple[str, ...]
    position: int
    radius: float
    keep: Stage


@dataclass(frozen=True)
class Column:
    group: int
    stage: Stage


@dataclass(frozen=True)
class Scan:
    reduction: str
    memo: int
    group: int
    nearest: int
    centre: tuple[int, ...]
    radius: int
    exclude: int
    filter: Stage
    score: Stage


@dataclass(frozen=True)
class Decision:
    name: str
    priority: int
    momentum: float
    min_score: float
    band: tuple[float, float]
    scan: int
    gates: tuple[Stage, Stage]
    main: Stage
    running: Stage


@dataclass(frozen=True)
class Chooser:
    decisions: tuple[Decision, ...]  # as written
    interval: float


@dataclass
class Program:
    constants: list[int | Symbol] = field(default_factory=lambda: [0])  # unused arguments read the first
    fields: list[Symbol] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)
    splines: list[tuple[Piece, ...]] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    scans: list[Scan] = field(default_factory=list)
    memos: list[bool] = field(default_factory=list)  # whether each is per agent
    choosers: list[Chooser] = field(default_factory=list)
    register_count: int = INPUTS
