"""Why an agent chooses as it does. Every number comes from the kernel, by the terms that it chooses with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brainhost.behaviours.ledger import Ledger
from brainhost.compiler.plan import BrainPlan, Probe
from brainhost.expressions import terms
from brainhost.kernel.machine import Machine, final_scores
from brainhost.kernel.storage import Slots
from brainhost.library.definitions import Consideration, Decision, Points
from brainhost.world.world import World

PAIRS_SHOWN = 16

_NO_TARGET: Slots = np.zeros(1, np.int32)
_VETOING = ("product", "geometric_mean", "compensated", "min")


@dataclass
class _Row:
    decision: Decision
    target: int
    score: float
    reason: str | None
    is_running: bool
    considerations: list[dict[str, Any]]

    def as_message(self) -> dict[str, Any]:
        reason = {"reason": self.reason} if self.reason else {}
        pair = {"decision": self.decision.name, "target": self.target, "score": self.score}
        return {**pair, **reason, "considerations": self.considerations}


def _portable(value: float) -> float:
    """A NaN's bits differ between CPUs, and a reply's bytes must not."""
    return math.nan if math.isnan(value) else float(value)


@dataclass(frozen=True)
class Explainer:
    world: World
    machine: Machine
    ledger: Ledger
    agent: int

    def running(self) -> list[dict[str, Any]]:
        columns = self.ledger.columns
        name, target = (
            self.ledger.names[columns.decisions[self.agent]],
            self.world.ids[columns.targets[self.agent]],
        )
        return (
            [{"name": name, "role": "decision", "target": int(target)}]
            if columns.decisions[self.agent]
            else []
        )

    def pairs(self, plan: BrainPlan) -> list[dict[str, Any]]:
        rows = [row for probe in plan.probes for row in self._rows(probe)]
        valid = [row for row in rows if not row.reason]
        leader = max(valid, key=lambda row: (row.decision.priority, row.score), default=None)
        is_paused = self.machine.evaluate(plan.is_paused, self.agent, _NO_TARGET).view(np.int32).item()
        for row in valid:
            if is_paused:
                row.reason = "the agent is paused"
            elif leader and row.decision.priority < leader.decision.priority:
                row.reason = f"a lower priority than '{leader.decision.name}'"
        rows.sort(key=lambda row: (row.reason is not None, -row.score, not row.is_running))
        return [row.as_message() for row in rows]

    def _rows(self, probe: Probe) -> list[_Row]:
        decision = probe.decision
        targets, gaps = self._targets(probe)
        if not len(targets):
            return [_Row(decision, 0, 0.0, _why_no_targets(decision), False, [])]
        details = self.machine.evaluate(probe.details, self.agent, targets)
        holds = details[2 : 2 + len(decision.when)].view(np.int32) != 0
        passes_when = holds.all(axis=0)
        is_near = _among_nearest(decision, gaps, passes_when)
        barred = self.ledger.barred_targets(self.agent, decision.name)
        is_scored = passes_when & is_near & ~np.isin(targets, list(barred))
        running_row = self._running_row(decision, targets)
        scores = final_scores(probe.compiled, details[0], running_row)
        is_valid = is_scored & (scores > np.float32(decision.min_score))
        shown = np.where(is_scored & ~np.isnan(scores), scores, 0)
        # Targets are in id order, and the sort is stable.
        ranked = np.lexsort((np.arange(len(targets)) != running_row, -shown, ~is_scored, ~is_valid))
        parts: Sequence[Points | Consideration] = decision.points or decision.considerations
        rows = []
        for row in ranked[:PAIRS_SHOWN].tolist():
            values = details[2 + len(decision.when) :, row].reshape(-1, 2).tolist()
            considerations = [
                {"name": part.name, "input": _portable(value), "score": _portable(score)}
                for part, (value, score) in zip(parts, values, strict=True)
            ]
            reason = None
            if not passes_when[row]:
                reason = f"when: '{decision.when[int(holds[:, row].argmin())].text}' is false"
            elif not is_near[row]:
                reason = "not among the nearest targets"
            elif not is_scored[row]:
                reason = (
                    f"cooldown: this pair failed, and is valid again in {barred[int(targets[row])]:.2f} s"
                )
            elif not is_valid[row]:
                reason = _why_too_low(decision, considerations, float(details[1, row]), float(scores[row]))
            target = int(self.world.ids[targets[row]])
            rows.append(_Row(decision, target, float(shown[row]), reason, row == running_row, considerations))
        return rows

    def _targets(self, probe: Probe) -> tuple[Slots, NDArray[np.float32]]:
        targets = probe.decision.targets
        candidates = self.world.members(targets.kinds) if targets and not targets.is_ref else _NO_TARGET
        reach = self.machine.evaluate(probe.reach, self.agent, candidates)
        is_target = reach[0].view(np.int32) != 0
        return reach[1].view(np.int32)[is_target], reach[2][is_target]

    def _running_row(self, decision: Decision, targets: Slots) -> int:
        columns = self.ledger.columns
        if self.ledger.names[columns.decisions[self.agent]] != decision.name:
            return -1
        return int(next(iter(np.flatnonzero(targets == columns.targets[self.agent])), -1))


def _among_nearest(
    decision: Decision, gaps: NDArray[np.float32], passes: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    if not decision.targets or not decision.targets.nearest:
        return passes
    is_near = np.zeros(len(gaps), bool)
    is_near[np.lexsort((gaps, ~passes))[: decision.targets.nearest]] = True
    return is_near


def _why_no_targets(decision: Decision) -> str:
    targets = decision.targets
    assert targets
    radius = terms.constant_of(targets.within) if targets.within else None
    reach = "" if not targets.within else " within reach" if radius is None else f" within {radius:g}"
    if targets.is_ref:
        return f"no targets: 'ref' names no other entity{reach}"
    return f"no targets: there is no {' or '.join(targets.kinds)}{reach}"


def _why_too_low(
    decision: Decision, considerations: list[dict[str, Any]], weight: float, score: float
) -> str:
    if score == 0 and decision.considerations:
        for definition, found in zip(decision.considerations, considerations, strict=True):
            is_nan = math.isnan(found["input"])
            if found["score"] == 0 and definition.weight and (decision.combine in _VETOING or is_nan):
                return f"vetoed by '{definition.name}', " + (
                    "whose input is NaN" if is_nan else "which scores 0"
                )
    if math.isnan(score):
        return "its weight is NaN" if math.isnan(weight) else "its score is NaN"
    if weight == 0:
        return "its weight is 0"
    return f"its score, {score:.4g}, is not above min_score, {decision.min_score:g}"
