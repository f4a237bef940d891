"""A brain as nested items, each of which is one row of its drawing."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from brainhost.expressions import terms
from brainhost.expressions.lattices import Space
from brainhost.expressions.terms import Term
from brainhost.library import behaviours
from brainhost.library.behaviours import Behaviour
from brainhost.library.checked import Brain
from brainhost.library.choosers import Facts, Machine, Planner, Transition, Utility
from brainhost.library.definitions import Area, Condition, Cooldown, Decision, Senses, Targets
from brainhost.library.nodes import Map, Node, Scalar, Seq
from brainhost.plot.written import Written

Family = Literal["flow", "task", "test", "choice", "state", "plan", "event"]


@dataclass(frozen=True, eq=False)
class Item:
    family: Family
    label: str
    note: str = ""
    children: tuple["Item", ...] = ()
    has_boxes: bool = False  # whether its children are states, with arrows between them
    leads_to: int | None = None  # for a transition, its state's place among the boxes


def _joined(*parts: object) -> str:
    return " · ".join(part for part in parts if isinstance(part, str) and part)


def summary_of(brain: Brain) -> str:
    return _joined(
        f"drives {', '.join(brain.kinds)}",
        brain.interval and f"thinks every {brain.interval:g} s",
        brain.variables and f"vars {', '.join(brain.variables)}",
    )


def outline_of(brain: Brain, written: Written) -> list[Item]:
    """The senses, the root, and then the reactions."""
    outliner = _Outliner(written, brain.name)
    reactions = [outliner.above(node, "event", f"react {event}") for event, node in brain.reactions.items()]
    senses = [outliner.senses(brain.senses)] if brain.senses else []
    return [*senses, outliner.item(brain.root), *reactions]


def _amount(key: str, value: Term, usual: float, text: str | None = None) -> str:
    known = terms.constant_of(value)
    return "" if known == usual else f"{key} {text or 'varies'}" if known is None else f"{key} {known:g}"


def _cooldown(cooldown: Cooldown) -> str:
    unusual = [
        f"{seconds:g}" if key == "done" else f"{seconds:g} if {key}"
        for key, seconds, usual in zip(Cooldown._fields, cooldown, Cooldown(), strict=True)
        if seconds != usual
    ]
    return f"cooldown {', '.join(unusual)}" if unusual else ""


def _open_grids(condition: Term) -> Iterator[str]:
    if condition.op == "open" and isinstance(condition.detail, Space):
        yield condition.detail.grid
    elif condition.op == "and":
        for part in condition.args:
            yield from _open_grids(part)


def _points(area: Area, around: str | None) -> str:
    words = [
        f"on points {area.lattice.spacing:g} apart within {area.radius:g}",
        around and f"of {around}",
        *(f"in open cells of {grid}" for grid in _open_grids(area.holds_target)),
    ]
    return " ".join(filter(None, words))


def _targets(targets: Targets, radius: str | None, around: str | None) -> str:
    if targets.area:
        return _points(targets.area, None if targets.within else around or "a place")
    kinds = "any" if targets.is_any else " or ".join(targets.kinds)
    nearest = {0: "", 1: "the nearest "}.get(targets.nearest, f"the nearest {targets.nearest} ")
    count = "one " if targets.is_ref else nearest
    within = _amount("within", targets.within, math.inf, radius or "a radius") if targets.within else ""
    return f"on {count}{kinds} {within}".strip()


def _conditions(parts: Sequence[Condition]) -> str:
    """The parts between `and`s have lost their brackets."""
    texts = [" ".join(part.text.split()) for part in parts]
    if len(texts) > 1:
        texts = [f"({text})" if re.search(r"\b(or|if)\b", text) else text for text in texts]
    return f"when {' and '.join(texts)}" if texts else ""


def _flow(node: Node) -> str:
    """As it would be written on one line."""
    if isinstance(node, Seq):
        return f"[{', '.join(map(_flow, node.items))}]"
    if isinstance(node, Map):
        return f"{{{', '.join(f'{name}: {_flow(entry.value)}' for name, entry in node.entries.items())}}}"
    return " ".join(node.text.split())


def _args(args: behaviours.Args | None) -> str:
    return _flow(args.written)[1:-1] if args else ""


def _parameters(use: behaviours.TreeUse) -> str:
    """One that is a whole node is drawn where the tree has it."""
    return ", ".join(
        f"{name}: {_flow(entry.value) if isinstance(entry.value, Scalar) else '…'}"
        for name, entry in use.arguments.items()
    )


def _facts(key: str, facts: Facts, names: Iterable[str]) -> str:
    named = [(name, facts.values >> place & 1) for place, name in enumerate(names) if facts.mask >> place & 1]
    listed = [name for name, holds in named if holds] + [f"not {name}" for name, holds in named if not holds]
    return f"{key} {', '.join(listed)}" if listed else ""


class _Outliner:
    def __init__(self, written: Written, brain: str) -> None:
        self._written, self._brain = written, brain

    def above(self, node: Behaviour | None, family: Family, label: str, note: str = "") -> Item:
        return Item(family, label, note, (self.item(node),) if node else ())

    def senses(self, senses: Senses) -> Item:
        parts = []
        if senses.sight:
            keys = ("range", "keep_range", "angle", "blocked_by")
            written = [f"{key} {text}" for key in keys if (text := self._text("senses", "sight", key))]
            parts.append(Item("test", "sight", _joined(*written, _conditions(senses.sight.when))))
        note = _joined(
            senses.kinds and f"of {', '.join(senses.kinds)}",
            senses.hearing != 1 and f"hearing {senses.hearing:g}",
            senses.memory and f"memory {senses.memory:g} s",
        )
        return Item("test", "senses", note, tuple(parts))

    def item(self, node: Behaviour) -> Item:
        item = self._own_item(node)
        for use in reversed(node.trees):
            item = Item("flow", f"tree {use.name}", _parameters(use), (item,))
        return item

    def _own_item(self, node: Behaviour) -> Item:
        match node:
            case Utility():
                pick = f"picks by weight among the best {node.pool}" if node.pool > 1 else ""
                return Item("flow", node.label, pick, tuple(self._sets(node)))
            case Machine():
                return Item("flow", node.label, "", tuple(self._states(node)), has_boxes=True)
            case Planner():
                return Item("flow", node.label, "", tuple(self._plans(node)))
            case behaviours.Task():
                return Item("task", node.label, _args(node.args))
            case behaviours.Emit():
                reach = [
                    f"{key} {_flow(node.written[key].value)}"
                    for key in ("to", "radius")
                    if key in node.written
                ]
                return Item("event", node.label, _joined(*reach, _args(node.args)))
            case behaviours.Lottery():
                lots = zip(node.children, node.draw_and_weights[1:], strict=True)
                children = [
                    self.above(child, "flow", _amount("weight", weight, -1)) for child, weight in lots
                ]
                return Item("flow", node.label, "", tuple(children))
        family: Family = "test" if isinstance(node, behaviours.Check | behaviours.While) else "flow"
        return Item(family, node.label, "", tuple(map(self.item, node.children)))

    def _text(self, *keys: str) -> str | None:
        return self._written.text_at(self._brain, *keys)

    def _sets(self, node: Utility) -> Iterator[Item]:
        for name, group in groupby(node.decisions, lambda decision: decision.set_name):
            decisions = list(group)
            items = [
                self.above(node.bodies.get(each.name), "choice", f"decision {each.name}", self._rules(each))
                for each in decisions
            ]
            yield from (
                [Item("flow", f"set {name}", _conditions(decisions[0].set_when), tuple(items))]
                if name
                else items
            )

    def _rules(self, decision: Decision) -> str:
        by = [part.name for part in decision.considerations]
        low, high = decision.band
        within = self._text(decision.name, "targets", "within")
        per_target, total = (self._text(decision.name, "limit", key) for key in ("per_target", "total"))
        return _joined(
            decision.priority and f"priority {decision.priority}",
            decision.targets and _targets(decision.targets, within, self._text("points", "around")),
            _conditions(decision.when),
            by and f"by {', '.join(by)}",
            decision.points is not None
            and ("by points" if high == math.inf else f"{low:g} to {high:g} points"),
            _amount("weight", decision.weight, 1, self._text("decisions", decision.name, "weight")),
            _cooldown(decision.cooldown),
            decision.commit
            and ("commit until_done" if decision.commit == math.inf else f"commit {decision.commit:g}"),
            decision.is_uninterruptible and "uninterruptible",
            decision.limit and _amount("limit per target", decision.limit.per_target, math.inf, per_target),
            decision.limit and _amount("limit in total", decision.limit.total, math.inf, total),
        )

    def _states(self, machine: Machine) -> Iterator[Item]:
        places = {name: place for place, name in enumerate(machine.states, bool(machine.shared))}

        def arrows(transitions: Iterable[Transition]) -> tuple[Item, ...]:
            return tuple(
                Item("state", f"→ {each.to}", each.text, leads_to=places.get(each.to)) for each in transitions
            )

        if shared := machine.states[machine.initial].transitions[: machine.shared]:
            yield Item("flow", "in every state", "", arrows(shared))
        for name, state in machine.states.items():
            parts = [
                self.above(state.enter, "flow", "enter") if state.enter else None,
                self.item(state.body) if state.body else None,
                self.above(state.exit, "flow", "exit") if state.exit else None,
            ]
            children = *filter(None, parts), *arrows(state.transitions[machine.shared :])
            yield Item("state", f"state {name}", "initial" if name == machine.initial else "", children)

    def _when(self, when: Term, *keys: str) -> str:
        return "" if when is terms.TRUE else f"when {self._text(*keys, 'when') or 'its condition holds'}"

    def _plans(self, planner: Planner) -> Iterator[Item]:
        for goal in planner.goals:
            note = _joined(
                _facts("wants", goal.want, planner.facts),
                _amount("priority", goal.priority, 0, self._text("goals", goal.name, "priority")),
                self._when(goal.when, "goals", goal.name),
            )
            yield Item("plan", f"goal {goal.name}", note)
        facts = [
            Item("test", name, (self._text("facts", name) or "a condition") if fact else "set by actions")
            for name, fact in planner.facts.items()
        ]
        yield Item("flow", "facts", "", tuple(facts))
        for action in planner.actions:
            note = _joined(
                _facts("needs", action.needs, planner.facts),
                _facts("gives", action.gives, planner.facts),
                _amount("cost", action.cost, 1, self._text("actions", action.name, "cost")),
                action.target and f"on {self._text('actions', action.name, 'target') or 'its own target'}",
                self._when(action.when, "actions", action.name),
                _cooldown(action.cooldown),
            )
            body = action.body
            is_plain = (
                isinstance(body, behaviours.Task)
                and body.name == action.name
                and not (body.args or body.trees)
            )
            yield self.above(None if is_plain else body, "plan", f"action {action.name}", note)
