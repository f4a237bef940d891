"""Tells which part of an edit changed one choice."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from brainhost.cases.definitions import label_of
from brainhost.expressions import terms
from brainhost.host.session import Message
from brainhost.library.checked import Brain
from brainhost.library.definitions import Decision, InfluenceMap
from brainhost.recording.edits import edited_parts
from brainhost.recording.edits.changes import Change, Sample

KNOCK_ON = "an earlier change, through momentum, cooldowns, variables or other agents"

# How the reasons of `explain` begin, and the keys that can bring each about.
_KEYS_BY_REASON = {
    "when": ("when",),
    "set ": ("set",),
    "no targets": ("targets",),
    "not among": ("targets",),
    "cooldown": ("cooldown",),
    "limit": ("limit",),
    "its score": ("min_score",),
    "a lower priority": ("priority",),
    "committed": ("commit", "priority"),
    "'": ("uninterruptible",),
}
_ABOUT_RIVALS = ("a lower priority", "committed", "'")
_ABOUT_SCORES = ("its ", "vetoed", "pick", "not among")
_LEAST_PUSH = 1.0001


class Cause(NamedTuple):
    what: str  # the same wherever it is the cause
    evidence: str = ""


class View(NamedTuple):
    """What one game makes of an agent in one tick."""

    brain: Brain | None
    maps: tuple[InfluenceMap, ...]
    pairs: list[Message]
    afterwards: Message

    def decision(self, name: str) -> Decision | None:
        decisions = self.brain.decisions if self.brain else ()
        return next((each for each in decisions if each.name == name), None)

    def row(self, name: str, target: int) -> Message | None:
        """That pair's; or if it is not shown, the one that says why the decision has none."""
        rows = [pair for pair in self.pairs if pair["decision"] == name]
        return next((pair for pair in rows if pair["target"] in (target, 0)), None)


class _Pair(NamedTuple):
    """The one that lost, or the one that won."""

    label: str
    gain: int  # -1 or 1
    before: Decision
    after: Decision
    was: Message | None
    now: Message | None

    @property
    def edited(self) -> dict[str, str]:
        return edited_parts.of_decision(self.before, self.after)

    @property
    def ruling(self) -> str | None:
        """Why the loser is ruled out now, or the winner was, if that is so on one side only."""
        was, now = (row.get("reason") if row else "not among its best" for row in (self.was, self.now))
        return None if was and now else was if self.gain > 0 else now

    @property
    def words_for_ruling(self) -> str:
        return f"{self.label} {'was' if self.gain > 0 else 'is now'} ruled out ({self.ruling})"


def cause_of(change: Change, sample: Sample, old: View, new: View) -> Cause:
    if not old.brain or not new.brain:
        return Cause(f"kind '{change.kind}' {'no longer has' if old.brain else 'now has'} a brain")
    pairs = []
    for (name, role), target, gain in zip(
        (change.before, change.after), sample.targets, (-1, 1), strict=True
    ):
        if role == "decision":
            before, after = old.decision(name), new.decision(name)
            if not before or not after:
                return Cause(f"'{name}' {'was removed' if before else 'is new'}")
            rows = old.row(name, target), new.row(name, target)
            pairs.append(_Pair(label_of(name, target), gain, before, after, *rows))
    if cause := next(_edited_rulings(pairs), None):
        return cause
    # A pair that was ruled out before it was scored tells nothing of the scores.
    rulings = [
        each.words_for_ruling for each in pairs if each.ruling and not each.ruling.startswith(_ABOUT_SCORES)
    ]
    if not rulings and (cause := _strongest_push(pairs)):
        return cause
    if unseen := [words for each in pairs if not (each.was and each.now) for words in each.edited.values()]:
        return Cause(f"probably {' or '.join(dict.fromkeys(unseen))}")
    parts = edited_parts.of_nodes(old.brain, new.brain, {change.before.name, change.after.name})
    if parts and (evidence := _node_evidence(change, old, new)):
        return Cause(parts, evidence)
    parts = parts or "the influence maps" * (old.maps != new.maps)
    return Cause(f"probably {parts}" if parts else KNOCK_ON, next(iter(rulings), ""))


def _edited_rulings(pairs: list[_Pair]) -> Iterator[Cause]:
    for pair in pairs:
        reason = pair.ruling or ""
        keys = next((keys for start, keys in _KEYS_BY_REASON.items() if reason.startswith(start)), ())
        for suspect in pairs if reason.startswith(_ABOUT_RIVALS) else [pair]:
            yield from (
                Cause(suspect.edited[key], pair.words_for_ruling) for key in keys if key in suspect.edited
            )


def _strongest_push(pairs: list[_Pair]) -> Cause | None:
    strengths, causes = defaultdict[str, float](lambda: 1.0), {}
    for pair in pairs:
        for ratio, cause in _pushes(pair):
            # What lifts two targets alike does not choose between them.
            strengths[cause.what] *= ratio**pair.gain
            causes[cause.what] = cause
    strongest = max(strengths, key=strengths.__getitem__, default="")
    return causes[strongest] if strengths[strongest] > _LEAST_PUSH else None


def _pushes(pair: _Pair) -> Iterator[tuple[float, Cause]]:
    """Each edited part of a pair's score, with the factor by which it changed that."""
    label, _, before, after, was, now = pair
    if not (was and now):
        return
    total = f"{label} scores {now['score']:.4g} in place of {was['score']:.4g}"
    scores = [{part["name"]: part["score"] for part in row["considerations"]} for row in (was, now)]
    edited, unexplained = pair.edited, _ratio(now["score"], was["score"])
    unseen = [edited[key] for key in ("momentum", "band", "combine", "noise") if key in edited]
    if "weight" in edited:
        weights = terms.constant_of(after.weight), terms.constant_of(before.weight)
        if weights[0] is None or weights[1] is None:
            unseen.append(edited["weight"])
        else:
            unexplained /= (ratio := _ratio(weights[0], weights[1]))
            yield ratio, Cause(edited["weight"], total)
    for part, words in edited_parts.of_considerations(before, after).items():
        first, second = (each.get(part, 0.0 if after.points else 1.0) for each in scores)
        if first == second:
            unseen += [words] * edited_parts.is_reweighted(before, after, part)
            continue
        ratio = _ratio(was["score"] + second - first, was["score"]) if after.points else _ratio(second, first)
        unexplained /= ratio
        own = f"it gives {second:.4g}" + f" in place of {first:.4g}" * (part in scores[0])
        yield ratio, Cause(words, f"{own if part in scores[1] else f'it gave {first:.4g}'}; {total}")
    if unseen:  # a table does not show their shares
        yield unexplained, Cause(" or ".join(unseen), total)


def _ratio(new: float, old: float) -> float:
    return max(new, 1e-9) / max(old, 1e-9) if math.isfinite(new + old) else 1.0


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
