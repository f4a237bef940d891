"""What the mock engine does for a leaf: move until in place, spend some time there, and have an effect.

A task's args override the numbers given here: `seconds`, `speed`, `reach`, and `to` in place of its target.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from brainhost.mock import steering
from brainhost.mock.batch import Batch
from brainhost.mock.stage import Floats, Mask, Stage

# The velocity that each agent wants, and whether it is in place.
Motion = Callable[[Stage, Batch], tuple[Floats, Mask]]
Effect = Callable[[Batch], None]


@dataclass(frozen=True)
class Action:
    motion: Motion
    seconds: float = math.inf  # in place, until the run is done
    possible: Callable[[Batch], Mask] | None = None  # asked in place; the run fails if it is not
    during: Callable[[Batch, float], None] | None = None  # every tick in place, with its seconds
    finish: Effect | None = None
    tag: str | None = None  # the agent has it while in place


def stand(stage: Stage, batch: Batch) -> tuple[Floats, Mask]:
    """Leaves the legs to whatever else the agent runs."""
    return np.zeros((len(batch), 2)), _everyone(batch)


def go_to(speed: float, reach: float) -> Motion:
    """In place within `reach` of the goal. With no goal, anywhere will do."""

    def motion(stage: Stage, batch: Batch) -> tuple[Floats, Mask]:
        here, goal = _here_and_goal(stage, batch)
        near = np.maximum(batch.number("reach", reach), 0.5)
        velocity = steering.arrive(here, goal, batch.number("speed", speed), near / 2)
        return velocity, steering.length(goal - here) <= near

    return motion


def close_in(speed: float, reach: float) -> Motion:
    """As `go_to`, but no nearer than it has to be: for bows and spells."""
    approach = go_to(speed, reach)

    def motion(stage: Stage, batch: Batch) -> tuple[Floats, Mask]:
        velocity, in_place = approach(stage, batch)
        return velocity * ~in_place[:, None], in_place

    return motion


def chase(speed: float) -> Motion:
    def motion(stage: Stage, batch: Batch) -> tuple[Floats, Mask]:
        return steering.seek(*_here_and_goal(stage, batch), batch.number("speed", speed)), _everyone(batch)

    return motion


def run_from(speed: float) -> Motion:
    def motion(stage: Stage, batch: Batch) -> tuple[Floats, Mask]:
        here, threat = _here_and_goal(stage, batch)
        # The edge turns a runner along it, who would otherwise be cornered there.
        way = steering.flee(here, threat, 1) + steering.containment(here, stage.size, 6, 1.5)
        return _along(way, batch, speed), _everyone(batch)

    return motion


def get_behind(speed: float, gap: float) -> Motion:
    """Circle the target at about `gap`; in place at its back."""

    def motion(stage: Stage, batch: Batch) -> tuple[Floats, Mask]:
        (here, centre), facing = _here_and_goal(stage, batch), stage["facing"][batch.targets]
        outward = steering.direction(here - centre)
        around = steering.perpendicular(outward)
        around *= np.where((around * facing).sum(axis=1) > 0, -1, 1)[:, None]
        behind = (outward * facing).sum(axis=1) < -0.5
        way = centre + (outward + around / 2) * gap - here
        return _along(way, batch, speed), behind | (batch.targets == 0)

    return motion


def wander(speed: float) -> Motion:
    def motion(stage: Stage, batch: Batch) -> tuple[Floats, Mask]:
        way = stage["facing"][batch.agents] + stage.random.normal(0, 0.7, (len(batch), 2))
        way += steering.containment(stage["position"][batch.agents], stage.size, 6, 2)
        return _along(way, batch, speed), _everyone(batch)

    return motion


def _here_and_goal(stage: Stage, batch: Batch) -> tuple[Floats, Floats]:
    position = stage["position"]
    goal = batch.point("to", position[np.where(batch.targets, batch.targets, batch.agents)])
    # A goal off the map could never be reached.
    return position[batch.agents], goal.clip(0, stage.size)


def _along(way: Floats, batch: Batch, speed: float) -> Floats:
    return steering.direction(way) * batch.number("speed", speed)[:, None]


def _everyone(batch: Batch) -> Mask:
    return np.ones(len(batch), bool)


# For a decision or task that a designer adds and the scenario has never heard of.
VISIT = Action(go_to(speed=5, reach=3), seconds=2)
