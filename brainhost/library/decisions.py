"""Reads brains, and their decisions."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from brainhost.expressions import terms
from brainhost.expressions.scope import Scope
from brainhost.expressions.values import AlreadyReported, Entity, Misuse, as_entity
from brainhost.library import reading
from brainhost.library.considerations import COMBINES, read_consideration, read_points
from brainhost.library.context import Context
from brainhost.library.definitions import Brain, Consideration, Decision, Targets
from brainhost.library.diagnostics import Mistake
from brainhost.library.nodes import Entry, Map, Node, Scalar, is_null
from brainhost.library.reachability import warn_of_hopeless
from brainhost.library.reading import Form, Keys
from brainhost.spelling import suggest

MOST_NEAREST = 1024

BRAIN = Form(
    "a brain",
    ("decisions", "kinds", "interval", "momentum", "combine"),
    not_yet=(
        *("noise", "pick", "use", "vars", "senses", "react", "do"),
        *("states", "initial", "transitions", "goals", "facts", "actions", "budget"),
    ),
)
DECISION = Form(
    "a decision",
    (
        *("considerations", "targets", "when", "combine", "points", "band"),
        *("weight", "min_score", "priority", "momentum"),
    ),
    not_yet=("cooldown", "commit", "uninterruptible", "limit", "do"),
    misplaced={
        **dict.fromkeys(("within", "nearest"), "inside 'targets', as in targets: {kinds: wolf, within: 10}"),
        **dict.fromkeys(("input", "range", "curve", "invert", "output"), "in an item of 'considerations'"),
        "interval": "beside 'decisions', in the brain",
    },
)
TARGETS = Form("'targets'", ("kinds", "within", "nearest", "self", "ref"), not_yet=("points",))

T = TypeVar("T")


@dataclass(frozen=True)
class _Defaults:
    momentum: float
    combine: str


def _combine(node: Node) -> str:
    return reading.one_of(node, "way to combine", COMBINES)


def _at(node: Node, attempt: Callable[[], T]) -> T:
    try:
        return attempt()
    except Misuse as misuse:
        raise Mistake(node.place, str(misuse)) from None


def _read_kinds(node: Node, context: Context, *, located: bool = False) -> tuple[str, ...]:
    items, declarations = reading.one_or_more(node), context.declarations
    names = [reading.text(item) for item in items]
    if names != ["any"]:
        names = [reading.one_of(item, "kind", declarations.kinds) for item in items]
    if not declarations.kinds:
        raise Mistake(node.place, "the library declares no kinds")
    return declarations.kinds_named(names, located=located)


def read_brain(entry: Entry, context: Context) -> Brain:
    name, diagnostics = entry.key.text, context.diagnostics
    keys = Keys(entry.value, BRAIN, diagnostics)
    interval = keys.get("interval", reading.not_negative, 0.0)
    defaults = _Defaults(
        keys.get("momentum", reading.not_negative, 1.15), keys.get("combine", _combine, "product")
    )
    if "kinds" in keys:
        kinds = _read_kinds(keys.require("kinds"), context)
    elif name in context.declarations.kinds:
        kinds = (name,)
    else:
        hint = (
            suggest(name, context.declarations.kinds, or_list=False)
            or "; declare it, or give the brain 'kinds'"
        )
        raise Mistake(entry.key.place, f"there is no kind '{name}' for this brain{hint}")
    if "decisions" not in keys and not keys.has_strays:
        raise Mistake(entry.key.place, f"brain '{name}' needs 'decisions'")
    entries = reading.entries(keys.require("decisions"), "a map of names to decisions")
    if not entries:
        raise Mistake(keys.entries["decisions"].key.place, f"brain '{name}' needs at least one decision")
    scope = Scope(Entity(terms.AGENT, kinds))
    decisions = []
    for decision in entries.values():
        with diagnostics.catching():
            decisions.append(_read_decision(decision, defaults, scope, context))
    warn_of_hopeless(decisions, entries, diagnostics)
    return Brain(name, kinds, interval, tuple(decisions))


def _read_decision(entry: Entry, defaults: _Defaults, scope: Scope, context: Context) -> Decision:
    keys = Keys(entry.value, DECISION, context.diagnostics)
    priority = keys.get("priority", reading.integer, 0)
    momentum = keys.get("momentum", reading.not_negative, defaults.momentum)
    combine = keys.get("combine", _combine, defaults.combine)
    by_points = "points" in keys or "band" in keys
    min_score = keys.get("min_score", reading.number, -math.inf if by_points else 0.0)
    band = keys.get("band", lambda name: context.named("bands", context.bands, name), (0.0, math.inf))
    targets = _read_targets(keys.require("targets"), scope, context) if "targets" in keys else None
    if targets:
        scope = replace(scope, target=Entity(targets.entity, targets.kinds), within=targets.within)
    elif keys.has_strays and any(suggest(key, ["targets"], or_list=False) for key in keys.entries):
        raise AlreadyReported  # misspelt: every use of the target would be reported too
    decision = Decision(
        name=entry.key.text,
        targets=targets,
        when=keys.get("when", lambda when: context.conditions(when, scope), ()),
        considerations=keys.get(
            "considerations", lambda items: _read_list(items, combine, scope, context), ()
        ),
        combine=combine,
        points=None,
        weight=keys.get("weight", lambda weight: context.number(weight, scope), terms.ONE),
        priority=priority,
        momentum=momentum,
        min_score=min_score,
    )
    if not by_points:
        return decision
    for key in ("considerations", "combine"):
        keys.refuse(key, f"a decision scores by 'points' and 'band', or else by '{key}'; not by both")
    points = keys.get("points", lambda points: read_points(points, scope, context), ())
    return replace(decision, points=tuple(points), band=band)


def _read_list(node: Node, combine: str, scope: Scope, context: Context) -> tuple[Consideration, ...]:
    found = []
    for item in [] if is_null(node) else reading.items(node, "a list, with - before each consideration"):
        with context.diagnostics.catching():
            found.append(read_consideration(item, combine, scope, context))
    if found and combine in ("mean", "geometric_mean") and not any(each.weight for each in found):
        raise Mistake(node.place, "a mean needs a weight that is not 0")
    return tuple(found)


def _read_targets(node: Node, scope: Scope, context: Context) -> Targets:
    if isinstance(node, Scalar) and node.text not in context.declarations.kinds:
        fields = [context.declarations.kinds[kind].get(node.text) for kind in scope.agent.kinds]
        if node.text == "self" or "(" in node.text or any(each and each.type == "entity" for each in fields):
            raise Mistake(node.place, f"this is one entity, not a kind; write {{ref: {node.text}}}")
    if not isinstance(node, Map):
        return Targets(_read_kinds(node, context), terms.TARGET)
    keys = Keys(node, TARGETS, context.diagnostics)
    located = "within" in keys or "nearest" in keys
    within = keys.get("within", lambda within: _read_within(within, scope, context), terms.ONE)
    nearest = keys.get("nearest", lambda count: reading.integer(count, least=1, most=MOST_NEAREST), 0)
    if "ref" in keys:
        for key in ("kinds", "nearest"):
            keys.refuse(key, f"'ref' names one entity, so '{key}' does not go with it")
        target = context.check(keys.require("ref"), scope, as_entity)
    else:
        target = Entity(terms.TARGET, _read_kinds(keys.require("kinds"), context, located=located))
    if located:
        _at(node, lambda: [context.declarations.vector_of(end, "position") for end in (scope.agent, target)])
    includes_self = keys.get("self", reading.boolean, target.term is terms.AGENT)
    has_within = "within" in keys or keys.has_strays
    return Targets(target.kinds, target.term, within if has_within else None, nearest, includes_self)


def _read_within(node: Node, scope: Scope, context: Context) -> terms.Term:
    within = context.number(
        node, replace(scope, no_target="'within' is read before there is one; use 'when'")
    )
    if (terms.constant_of(within) or 0) < 0:
        raise reading.expected("a distance of 0 or more", node)
    return within
