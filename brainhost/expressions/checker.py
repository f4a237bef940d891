"""Walks a syntax tree: resolves names, checks types, and reports every mistake at its place."""

import ast
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

from brainhost.expressions import operators, senses, terms
from brainhost.expressions.allowance import ALL_PARTS, PARTS
from brainhost.expressions.calls import CALLED_NAMES, Calls
from brainhost.expressions.history import BARE_HISTORY, History
from brainhost.expressions.parsing import Expression
from brainhost.expressions.python_inputs import Call
from brainhost.expressions.scope import Declarations, OutOfScope, Scope, Site
from brainhost.expressions.terms import Point, Term, term
from brainhost.expressions.values import (
    AlreadyReported,
    Entity,
    Enum,
    Misuse,
    Number,
    Text,
    Truth,
    Value,
    Vector,
    as_truth,
)
from brainhost.spelling import suggest

T = TypeVar("T")

_CONSTANTS: dict[str, Value] = {
    "true": Truth(terms.TRUE),
    "false": Truth(terms.FALSE),
    "none": Entity(terms.NONE, (), may_be_none=True),
}
RESERVED = (*_CONSTANTS, "self", "target", "other", "world")
_BARE_CALLS = ("distance", "angle")
_MOST_READINGS = 6

Readings = tuple[tuple[str, Term], ...]


class Report(Protocol):
    def __call__(
        self, expression: Expression, offset: int, message: str, *, warning: bool = False
    ) -> None: ...


@dataclass
class Checker:
    declarations: Declarations
    report: Report
    expanded_size: int = 0
    site_reads: int = 0
    # An input is checked once for each scope, whatever its site unless it reads that: its value and size.
    expanded: dict[tuple[str, Scope], tuple[Value, int] | None] = field(default_factory=dict)

    def count(self, parts: int) -> None:
        self.expanded_size += parts
        self.declarations.allowance.spend(ALL_PARTS, parts)

    def check(self, expression: Expression, scope: Scope, convert: Callable[[Value], T]) -> T:
        self.expanded_size = 0
        return Walk(self, expression, scope).visit_as(expression.root, convert)

    def place(self, expression: Expression, scope: Scope) -> tuple[Point, Term]:
        return self.check(expression, scope, Walk(self, expression, scope).place)

    def conditions(self, expression: Expression, scope: Scope) -> list[tuple[str, Term, Readings]]:
        """The parts between `and`s, each with its text, so that an explanation can name the one at fault."""
        root = expression.root
        parts = root.values if isinstance(root, ast.BoolOp) and isinstance(root.op, ast.And) else [root]
        self.expanded_size = 0

        def condition(part: ast.expr) -> tuple[str, Term, Readings]:
            walk = Walk(self, expression, scope, compared=(compared := dict[str, Term]()))
            return expression.text_of(part), walk.truth(part), tuple(compared.items())

        return Walk(self, expression, scope).each(parts, condition)


@dataclass(slots=True)
class Walk:
    """One expression, in one scope."""

    checker: Checker
    expression: Expression
    scope: Scope
    inputs_entered: tuple[str, ...] = ()
    depth: int = 0
    compared: dict[str, Term] | None = None  # gets the numbers that are compared, by their text

    @property
    def declarations(self) -> Declarations:
        return self.checker.declarations

    def with_other(self, other: Entity) -> "Walk":
        return replace(self, scope=replace(self.scope, other=other), compared=None)

    def visit(self, node: ast.expr) -> Value:
        return self.visit_as(node, lambda value: value)

    def visit_as(self, node: ast.expr, convert: Callable[[Value], T]) -> T:
        allowance = self.checker.declarations.allowance
        self.checker.count(1)
        try:
            if not allowance.admits_depth(self.depth + 1):
                raise OutOfScope(allowance.too_deep("expressions", "inputs"))
            deeper = Walk(
                self.checker, self.expression, self.scope, self.inputs_entered, self.depth + 1, self.compared
            )
            value = deeper._value_of(node)
            if isinstance(value, Entity | Enum):  # what is done with it is done for each kind or member
                self.checker.count(
                    len(value.kinds) // 2 if isinstance(value, Entity) else len(value.members) // 256
                )
            return convert(value)
        except Misuse as misuse:
            if isinstance(misuse, OutOfScope) and self.inputs_entered:
                raise
            self.checker.report(self.expression, self.expression.offset_of(node), str(misuse))
            raise AlreadyReported from None

    def truth(self, node: ast.expr) -> Term:
        def convert(value: Value) -> Term:
            if isinstance(value, Number) and value.term.op != "call":
                text = self.expression.text_of(node)
                message = (
                    f"this number is used as a condition, true unless 0; write '{text} != 0' if that is meant"
                )
                self.checker.report(self.expression, self.expression.offset_of(node), message, warning=True)
            return as_truth(value)

        return self.visit_as(node, convert)

    def each(self, nodes: Iterable[ast.expr], visit: Callable[[ast.expr], T]) -> list[T]:
        """Goes on after a mistake, to find the others too."""
        results, failed = [], False
        for node in nodes:
            try:
                results.append(visit(node))
            except AlreadyReported:
                failed = True
        if failed:
            raise AlreadyReported
        return results

    def _value_of(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(bool() | None as value):
                return _CONSTANTS[str(value).lower()]
            case ast.Constant(int() | float() as value):
                return Number(terms.number(min(value, 1e300)))
            case ast.Constant(str(text)):
                return Text(text)
            case ast.Name():
                return self._name(self.expression.name_in(node))
            case ast.Attribute():
                return self._attribute(node.value, self.expression.name_in(node))
            case ast.Call():
                return Calls(self).call(node)
            case ast.BinOp(left, operator, right):
                return operators.arithmetic(operator, *self.each([left, right], self.visit))
            case ast.UnaryOp(ast.Not(), operand):
                return Truth(terms.not_(self.truth(operand)))
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                factor = Number(terms.number(-1 if isinstance(sign, ast.USub) else 1))
                return operators.arithmetic(ast.Mult(), factor, self.visit(operand))
            case ast.BoolOp(operator, parts):
                combine = terms.all_of if isinstance(operator, ast.And) else terms.any_of
                return Truth(combine(self.each(parts, self.truth)))
            case ast.Compare(left, comparisons, rights):
                operators.check_comparisons(comparisons)
                values = self.each([left, *rights], self.visit)
                self._note_compared([left, *rights], values)
                self.checker.count(operators.members_matched(values))
                return Truth(terms.all_of(map(operators.compare, comparisons, values, values[1:])))
            case ast.IfExp(test, body, orelse):
                truth, a, b = self.each(
                    [test, body, orelse],
                    lambda part: Truth(self.truth(part)) if part is test else self.visit(part),
                )
                self.checker.count(operators.members_matched([a, b]))
                return operators.choose(as_truth(truth), a, b)
            case ast.Tuple() if found := re.search(r"(?<![\w.])\d+,\d+", self.expression.text_of(node)):
                raise Misuse(f"write {found[0].replace(',', '.')}: decimals take a point, not a comma")
            case ast.Tuple() | ast.List():
                raise Misuse("an expression cannot hold a list; for a vector write vector(x, y)")
        raise Misuse("this is not part of the expression language")

    def _note_compared(self, nodes: list[ast.expr], values: list[Value]) -> None:
        if self.compared is None or self.inputs_entered:
            return
        for node, value in zip(nodes, values, strict=True):
            if len(self.compared) < _MOST_READINGS and isinstance(value, Number) and value.term.op != "bits":
                self.compared[self.expression.text_of(node)] = value.term

    def target(self, used_as: str) -> Entity:
        if self.scope.target is None:
            raise OutOfScope(f"'{used_as}' needs a target, and {self.scope.no_target}")
        return self.scope.target

    def as_read(self, target: Entity) -> Value:
        return Vector(target.lattice.position_of(target.term)) if target.lattice else target

    def place(self, value: Value) -> tuple[Point, Term]:
        """Where an entity or a vector is, as far as the agent knows, and whether that is nowhere."""
        if isinstance(value, Vector):
            return value.point, terms.FALSE
        if not isinstance(value, Entity):
            raise Misuse(f"an entity or a vector is needed here, but this is {value.described}")
        point = self.declarations.vector_of(value, "position")
        if not (sensed := self.scope.sensed_among(value.kinds)):
            return point, value.is_none
        # A scan finds only what is known.
        is_scanned = value.term is terms.TARGET or value.term is terms.OTHER
        is_unknown = (
            terms.FALSE if is_scanned else terms.not_(senses.is_known(value.term, value.kinds, sensed))
        )
        return senses.known_position(value.term, value.kinds, sensed), terms.any_of(
            [value.is_none, is_unknown]
        )

    def _agent_names(self) -> list[str]:
        fields = [name for kind in self.scope.agent.kinds for name in self.declarations.kinds[kind]]
        inputs = *self.declarations.inputs, *self.declarations.python_inputs
        return [*fields, *self.scope.brain.variables, *inputs, "paused"]

    def _is_agents_field(self, name: str) -> bool:
        return name in ("paused", "tags") or any(
            name in self.declarations.kinds[k] for k in self.scope.agent.kinds
        )

    def _is_input(self, name: str) -> bool:
        return name in self.declarations.inputs or name in self.declarations.python_inputs

    def site(self) -> Site:
        self.checker.site_reads += 1
        return self.scope.site

    def _name(self, name: str) -> Value:
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name == "self":
            return self.scope.agent
        if name == "target":
            if self.scope.target is None and self._is_agents_field(name):
                raise OutOfScope(
                    "there is no target here; for the agent's field of that name write self.target"
                )
            return self.as_read(self.target(name))
        if name == "other":
            if self.scope.other is None:
                raise OutOfScope("'other' exists only inside the 'where' or 'of' of count and its kin")
            return self.scope.other
        if name == "world":
            raise Misuse("'world' is read by field, as in world.hour")
        self.checker.count(len(self.scope.agent.kinds) // 16)  # each is asked for the name
        if self._is_input(name) or self._is_agents_field(name) or name in self.scope.brain.variables:
            return self._own(name)
        if name in BARE_HISTORY:
            return History(self).call(name, [])
        if name == "time":
            return Number(term("time"))
        if name in _BARE_CALLS:
            return Calls(self).apply(name, [])
        raise Misuse(self._why_unknown(name))

    def _why_unknown(self, name: str) -> str:
        if name in CALLED_NAMES or name in self.declarations.relations:
            return f"'{name}' needs arguments: write {name}(...)"
        for owner, entity in (("other", self.scope.other), ("target", self.scope.target)):
            if entity and any(name in self.declarations.kinds[kind] for kind in entity.kinds):
                return f"the agent has no field '{name}'; did you mean '{owner}.{name}'?"
        if name in self.declarations.world:
            return f"the agent has no field '{name}'; did you mean 'world.{name}'?"
        if name in self.declarations.maps:
            return f"'{name}' is a map; write influence({name}, target), or in a path cost={name}"
        if name in self.declarations.kinds:
            return f"'{name}' is a kind; for one of them write nearest({name})"
        variables = filter(None, self.scope.brain.variables.values())
        if name in self.declarations.members or any(name in declared.members for declared in variables):
            return f"'{name}' is the name of an enum's value, and takes quotes: \"{name}\""
        hint = suggest(
            name, [*self._agent_names(), *RESERVED, *_BARE_CALLS, *BARE_HISTORY, "time"], or_list=False
        )
        kind = self.scope.agent.kinds[0]
        advice = f"; declare it in kind {kind!r}, or under inputs; a Python input needs --plugin"
        return f"unknown name '{name}'{hint or advice}"

    def _own(self, name: str) -> Value:
        if name in self.scope.brain.variables:
            return self.scope.variable(name)
        if not self._is_input(name):
            return self.declarations.field_of(self.scope.agent, name)
        self.declarations.names_used.add(("inputs", name))
        if self._is_agents_field(name):
            raise Misuse(f"'{name}' is both an input and a field of the agent; rename one")
        if name in self.declarations.python_inputs:
            return self._python_input(name)
        if name in self.inputs_entered:
            cycle = [*self.inputs_entered[self.inputs_entered.index(name) :], name]
            raise Misuse(f"input '{name}' depends on itself: {' -> '.join(cycle)}")
        return self._expand(name)

    def _python_input(self, name: str) -> Value:
        function = self.declarations.python_inputs[name]
        target = self.target(name) if "target" in function.parameters else Entity(terms.NONE, ())
        if target.lattice:
            raise OutOfScope(f"'{name}' reads a target's fields, and here the target is a point")
        call = Call(function, self.scope.agent.kinds, target.kinds)
        span = function.range and (terms.number(function.range[0]), terms.number(function.range[1]))
        return Number(term("call", terms.AGENT, target.term, detail=call), span)

    def _expand(self, name: str) -> Value:
        checker, expression = self.checker, self.declarations.inputs[name]
        size_before, site_reads_before = checker.expanded_size, checker.site_reads
        scope = replace(self.scope, site=replace(self.scope.site, part=name))
        anywhere, here = (name, replace(scope, site=Site("*"))), (name, scope)
        key = anywhere if anywhere in checker.expanded else here
        checker.site_reads += key is here and key in checker.expanded
        if expression and key not in checker.expanded:
            inner = replace(
                self, expression=expression, scope=scope, inputs_entered=(*self.inputs_entered, name)
            )
            try:
                checker.expanded[key] = (inner.visit(expression.root), checker.expanded_size - size_before)
            except AlreadyReported:
                checker.expanded[key] = None
            except OutOfScope as misuse:
                raise misuse if self.inputs_entered else OutOfScope(f"in input '{name}': {misuse}") from None
            if checker.site_reads == site_reads_before:
                checker.expanded[anywhere] = checker.expanded[key]
        expanded = checker.expanded.get(key)
        if expanded is None:
            raise AlreadyReported
        size = size_before + expanded[1]
        if size > self.declarations.allowance.most(PARTS):
            raise Misuse(self.declarations.allowance.refusal(PARTS))
        checker.count(size - checker.expanded_size)  # what is not walked again is still compiled again
        return expanded[0]

    def _attribute(self, owner_node: ast.expr, name: str) -> Value:
        owner_name = self.expression.name_in(owner_node) if isinstance(owner_node, ast.Name) else None
        if owner_name == "world":
            return self.declarations.world_field(name)
        if owner_name == "self":
            return self._own(name)
        owner = self.visit(owner_node)
        if isinstance(owner, Entity):
            is_field = any(name in self.declarations.kinds[kind] for kind in owner.kinds)
            if name in self.scope.brain.variables and not is_field:
                raise Misuse(f"'{name}' is a variable, and an agent cannot read another's")
            if name == "position" and self.scope.sensed_among(owner.kinds):
                return Vector(self.place(owner)[0])
            return self.declarations.field_of(owner, name)
        if isinstance(owner, Vector) and name in ("x", "y", "z"):
            return Number(owner.point["xyz".index(name)])
        if isinstance(owner, Vector):
            raise Misuse(f"a vector has .x, .y and .z, but no '{name}'")
        hint = f'; write == "{name}"' if isinstance(owner, Enum) else ""
        raise Misuse(f"{owner.described} has no field '{name}'{hint}")
