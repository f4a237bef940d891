"""Names the parts in which two versions of a brain differ. Equal expressions are one term, in any library."""

from collections.abc import Collection, Hashable, Iterator

from brainhost.expressions import terms
from brainhost.library.behaviours import Behaviour, Machine, Planner, Utility
from brainhost.library.checked import Brain
from brainhost.library.definitions import Consideration, Decision, Points

_PARTS_NAMED = 3


def of_decision(old: Decision, new: Decision) -> dict[str, str]:
    """Words for each key that differs."""
    found = {}
    for (key, before), after in zip(_keys_of(old).items(), _keys_of(new).values(), strict=True):
        if before != after:
            first, second = _number(before), _number(after)
            amounts = "" if first is None or second is None else f", {first:g} -> {second:g}"
            found[key] = f"the {key} of '{new.name}'{amounts}"
    if parts := of_considerations(old, new):
        found["considerations"] = " and ".join(list(parts.values())[:_PARTS_NAMED])
    if "when" in found:
        found["when"] = f"the 'when' of '{new.name}'"
    return found


def _keys_of(decision: Decision) -> dict[str, object]:
    return {
        "targets": decision.targets,
        "when": [condition.term for condition in decision.when],
        "set": [condition.term for condition in decision.set_when],
        "weight": decision.weight,
        "priority": decision.priority,
        "momentum": decision.momentum,
        "band": decision.band,
        "combine": decision.combine,
        "noise": decision.noise,
        "min_score": decision.min_score,
        "cooldown": decision.cooldown,
        "commit": decision.commit,
        "uninterruptible": [decision.is_uninterruptible],
        "limit": decision.limit,
    }


def _number(value: object) -> float | None:
    if isinstance(value, terms.Term):
        return terms.constant_of(value)
    return value if isinstance(value, int | float) else None


def of_considerations(old: Decision, new: Decision) -> dict[str, str]:
    """Words for each that differs, by its name."""
    before, after = _parts_of(old), _parts_of(new)
    found = {}
    for name in {**before, **after}:
        if before.get(name) != after.get(name):
            how = "the new " if name not in before else "the removed " if name not in after else ""
            found[name] = f"{how}{'points' if new.points else 'consideration'} '{name}' of '{new.name}'"
    return found


def is_reweighted(old: Decision, new: Decision, part: str) -> bool:
    """Whether that consideration counts for more or less than it did, whatever it scores."""
    before, after = ([each.weight for each in d.considerations if each.name == part] for d in (old, new))
    return before != after


def _parts_of(decision: Decision) -> dict[str, Points | Consideration]:
    parts: tuple[Points | Consideration, ...] = decision.points or decision.considerations
    return {part.name: part for part in parts}


def of_nodes(old: Brain, new: Brain, runs: Collection[str]) -> str:
    """The edits outside decisions; of several, those that name one of these runs."""
    before, after = set(_outside_decisions(old)), list(_outside_decisions(new))
    edited = [words for words, content in after if (words, content) not in before]
    edited = edited or sorted(f"the removal of {words}" for words, _ in before.difference(after))
    named = [words for words in edited if any(f"'{run}'" in words for run in runs)]
    return " or ".join(list(dict.fromkeys(named or edited))[:_PARTS_NAMED])


def _outside_decisions(brain: Brain) -> Iterator[tuple[str, Hashable]]:
    yield "the brain's interval", brain.interval
    yield "the brain's senses", brain.senses
    for node in brain.behaviours():
        yield from _parts_of_node(node)


def _parts_of_node(node: Behaviour) -> Iterator[tuple[str, Hashable]]:
    match node:
        case Utility():
            yield f"the pick of {node.path}", node.pool
        case Machine():
            yield "the initial state", node.initial
            for state in node.states.values():
                for place, transition in enumerate(state.transitions):
                    source = "any state" if place < node.shared else f"'{state.name}'"
                    yield f"the transition from {source} to '{transition.to}'", transition[:3]
        case Planner():
            yield from ((f"fact '{name}'", fact) for name, fact in node.facts.items())
            yield from ((f"goal '{goal.name}'", goal) for goal in node.goals)
            yield from ((f"action '{action.name}'", action[:-1]) for action in node.actions)
        case _:
            yield f"the node '{node.label}'", (node.questions, len(node.children))
