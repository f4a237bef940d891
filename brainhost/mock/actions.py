"""What the mock engine does for a run: move until in place, spend some time there, and have an effect."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from brainhost.mock import steering
from brainhost.mock.stage import Floats, Ids, Mask, Stage

# Given agents and their targets: the velocity that each wants, and whether it is in place.
Motion = Callable[[Stage, Ids, Ids], tuple[Floats, Mask]]


@dataclass(frozen=True)
class Action:
    """The functions take the agents that the step applies to, and the target of each."""

    motion: Motion
    seconds: float = math.inf  # in place, until the run is done
    possible: Callable[[Ids, Ids], Mask] | None = None  # asked in place; the run fails if it is not
    during: Callable[[Ids, Ids, float], None] | None = None  # every tick in place, with its seconds
    finish: Callable[[Ids, Ids], None] | None = None
    tag: str | None = None  # the agent has it while in place


def go_to(speed: float, reach: float) -> Motion:
    """In place within `reach` of the target. With no target, anywhere will do."""

    def motion(stage: Stage, agents: Ids, targets: Ids) -> tuple[Floats, Mask]:
        here, goal = stage["position"][agents], stage["position"][np.where(targets, targets, agents)]
        return steering.arrive(here, goal, speed, reach / 2), steering.length(goal - here) <= reach

    return motion


def chase(speed: float) -> Motion:
    def motion(stage: Stage, agents: Ids, targets: Ids) -> tuple[Floats, Mask]:
        here, prey = stage["position"][agents], stage["position"][np.where(targets, targets, agents)]
        return steering.seek(here, prey, speed), np.ones(len(agents), bool)

    return motion


def run_from(speed: float) -> Motion:
    def motion(stage: Stage, agents: Ids, targets: Ids) -> tuple[Floats, Mask]:
        here, threat = stage["position"][agents], stage["position"][np.where(targets, targets, agents)]
        # The edge turns a runner along it, who would otherwise be cornered there.
        way = steering.flee(here, threat, 1) + steering.containment(here, stage.size, 6, 1.5)
        return steering.direction(way) * speed, np.ones(len(agents), bool)

    return motion


def get_behind(speed: float, gap: float) -> Motion:
    """Circle the target at about `gap`; in place at its back."""

    def motion(stage: Stage, agents: Ids, targets: Ids) -> tuple[Floats, Mask]:
        here, centre, facing = stage["position"][agents], stage["position"][targets], stage["facing"][targets]
        outward = steering.direction(here - centre)
        around = steering.perpendicular(outward)
        around *= np.where((around * facing).sum(axis=1) > 0, -1, 1)[:, None]
        behind = (outward * facing).sum(axis=1) < -0.5
        return steering.seek(here, centre + (outward + around / 2) * gap, speed), behind | (targets == 0)

    return motion


def wander(speed: float) -> Motion:
    def motion(stage: Stage, agents: Ids, targets: Ids) -> tuple[Floats, Mask]:
        way = stage["facing"][agents] + stage.random.normal(0, 0.7, (len(agents), 2))
        way += steering.containment(stage["position"][agents], stage.size, 6, 2)
        return steering.direction(way) * speed, np.ones(len(agents), bool)

    return motion


# For a decision that a designer adds and the scenario has never heard of.
VISIT = Action(go_to(speed=5, reach=3), seconds=2)
