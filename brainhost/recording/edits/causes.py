"""Finds what made the difference to a changed choice, from both games' explanations of that tick."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from brainhost.cases.definitions import label_of
from brainhost.errors import RequestError
from brainhost.host.session import Message
from brainhost.library.checked import Brain
from brainhost.library.definitions import Decision
from brainhost.recording.edits import edited_parts
from brainhost.recording.edits.changes import Change, Sample, Tally
from brainhost.recording.edits.rehearsal import Rehearsal, Side

Row = Mapping[str, Any]

# How the reasons of `explain` begin, and the keys that can bring each about.
_KEYS_BY_REASON = {
    "when": ("when",),
    "set ": ("set",),
    "no targets": ("targets",),
    "not among": ("targets",),
    "cooldown": ("cooldown",),
    "limit": ("limit",),
    "pick": ("pick",),
    "its score": ("min_score",),
    "a lower priority": ("priority",),
    "committed": ("commit", "priority"),
    "'": ("uninterruptible",),
}


class Cause(NamedTuple):
    what: str  # the same wherever it is the cause
    evidence: str = ""


KNOCK_ON = Cause("an earlier change, through momentum, cooldowns, variables or other agents")


@dataclass
class View:
    """What one game makes of an agent in one tick."""

    brain: Brain | None = None
    pairs: list[Row] = field(default_factory=list)
    afterwards: Message = field(default_factory=dict)

    def decision(self, name: str) -> Decision | None:
        return (
            next((each for each in self.brain.decisions if each.name == name), None) if self.brain else None
        )

    def row(self, name: str, target: int) -> Row | None:
        """That pair's; or if it is not shown, the one that says why the decision has none."""
        rows = [pair for pair in self.pairs if pair["decision"] == name]
        return next((pair for pair in rows if pair["target"] in (target, 0)), None)


def find_causes(rehearsal: Rehearsal, tallies: Mapping[Change, Tally]) -> dict[Change, list[Cause]]:
    """One for each sample. It plays the recording again, now that it knows whom to look at."""
    wanted: defaultdict[int, list[tuple[Change, Sample]]] = defaultdict(list)
    for change, tally in tallies.items():
        for sample in tally.samples:
            wanted[sample.number].append((change, sample))
    tables: dict[tuple[int, bool], list[Row]] = {}

    def look(number: int, side: Side) -> None:
        for _, sample in wanted.get(number, ()):
            tables[sample.agent, side is rehearsal.after] = _explanation(side, sample.agent).get("pairs", [])

    def view(side: Side, kind: str, agent: int) -> View:
        afterwards = _explanation(side, agent)
        # A nested choice that was entered in this tick has no table before it.
        pairs = tables[agent, side is rehearsal.after] + afterwards.get("pairs", [])
        return View(side.game.library.brain_of.get(kind), pairs, afterwards)

    causes: dict[Change, list[Cause]] = {change: [] for change in tallies}
    for tick in rehearsal.ticks(look):
        for change, sample in wanted.pop(tick.number, ()):
            views = (view(side, change.kind, sample.agent) for side in (rehearsal.before, rehearsal.after))
            causes[change].append(next(_causes(change, sample, *views), KNOCK_ON))
        if not wanted:
            break
    return causes


def _explanation(side: Side, agent: int) -> Message:
    try:
        return side.game.explain(agent)
    except RequestError:  # it has no brain on this side
        return {}


def _causes(change: Change, sample: Sample, old: View, new: View) -> Iterator[Cause]:
    """The likeliest first."""
    if not old.brain or not new.brain:
        yield Cause(f"kind '{change.kind}' {'no longer has' if old.brain else 'now has'} a brain")
        return
    sides = zip((change.before, change.after), sample.targets, (-1, 1), strict=True)
    pairs = [(label.name, target, gain) for label, target, gain in sides if label.role == "decision"]
    for name, _, _ in pairs:
        if not old.decision(name) or not new.decision(name):
            yield Cause(f"'{name}' {'was removed' if old.decision(name) else 'is new'}")
    for name, target, _ in pairs:
        yield from _changed_validity(name, target, pairs, old, new)
    pushes = [push for pair in pairs for push in _pushes(*pair, old, new)]
    yield from (cause for strength, cause in sorted(pushes, reverse=True) if strength > 1)
    for name, _, _ in pairs:
        if (before := old.decision(name)) and (after := new.decision(name)):
            yield from map(Cause, edited_parts.of_decision(before, after).values())
    if parts := edited_parts.of_nodes(old.brain, new.brain, {change.before.name, change.after.name}):
        yield Cause(parts, _node_evidence(change, old, new))


def _changed_validity(
    name: str, target: int, pairs: list[tuple[str, int, int]], old: View, new: View
) -> Iterator[Cause]:
    rows = old.row(name, target), new.row(name, target)
    was, now = (row.get("reason") if row else "not among its targets" for row in rows)
    if bool(was) == bool(now):
        return
    reason, label = was or now or "", label_of(name, target)
    evidence = f"{label} {'is now ruled out' if now else 'was ruled out'} ({reason})"
    keys = next((keys for start, keys in _KEYS_BY_REASON.items() if reason.startswith(start)), ())
    is_about_rival = reason.startswith(("a lower priority", "committed", "'"))
    for suspect in [name, *(other for other, _, _ in pairs if is_about_rival)]:
        if (before := old.decision(suspect)) and (after := new.decision(suspect)):
            edited = edited_parts.of_decision(before, after)
            yield from (Cause(edited[key], evidence) for key in keys if key in edited)


def _pushes(name: str, target: int, gain: int, old: View, new: View) -> Iterator[tuple[float, Cause]]:
    """Each edited part of a pair's score, with the factor by which it helped the change along."""
    before, after = old.decision(name), new.decision(name)
    was, now = old.row(name, target), new.row(name, target)
    if not (before and after and was and now):
        return
    total = f"{label_of(name, target)} scores {now['score']:.4g} in place of {was['score']:.4g}"
    scores = [{part["name"]: part["score"] for part in row["considerations"]} for row in (was, now)]
    neutral = 0.0 if after.points else 1.0
    explained = 1.0
    for part, words in edited_parts.of_considerations(before, after).items():
        first, second = (each.get(part, neutral) for each in scores)
        if first == second:  # its own weight changed, which its score does not show
            continue
        ratio = _ratio(was["score"] + second - first, was["score"]) if after.points else _ratio(second, first)
        explained *= ratio
        own = f"it gives {second:.4g}" + f" in place of {first:.4g}" * (part in scores[0])
        yield ratio**gain, Cause(words, f"{own if part in scores[1] else f'it gave {first:.4g}'}; {total}")
    edited = edited_parts.of_decision(before, after)
    for key in ("weight", "momentum", "band", "combine", "noise", "considerations"):
        if key in edited:
            yield (_ratio(now["score"], was["score"]) / explained) ** gain, Cause(edited[key], total)
            return


def _ratio(new: float, old: float) -> float:
    return max(new, 1e-9) / max(old, 1e-9) if new == new and old == old else 1.0


def _node_evidence(change: Change, old: View, new: View) -> str:
    transitions = [view.afterwards.get("transition") for view in (old, new)]
    if "state" in (change.before.role, change.after.role) and transitions[0] != transitions[1]:
        last = max(filter(None, transitions), key=lambda transition: transition["time"])
        who = "the edit" if last is transitions[1] else "the recording"
        return f"only {who} goes from {last['from']} to {last['to']} ({last['why']})"
    for label, view, verb in ((change.before, new, "is not"), (change.after, old, "was not")):
        for goal in view.afterwards.get("goals", ()):
            if label.role == "goal" and goal["goal"] == label.name and "reason" in goal:
                return f"'{label.name}' {verb} pursued ({goal['reason']})"
    return ""
