"""Holds what a step brought about against what it expects."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from brainhost.cases.definitions import Expectation, label_of
from brainhost.cases.player import Player
from brainhost.errors import RequestError
from brainhost.library.diagnostics import Mistake, Place
from brainhost.spelling import suggest

RELATIVE_TOLERANCE = 1e-4
ABSOLUTE_TOLERANCE = 1e-5


@dataclass(frozen=True)
class Mismatch:
    place: Place
    agent: int | None
    subject: str
    expected: str
    found: str
    labels: tuple[str, ...] = ()  # the pairs that the score table must not leave out


def is_close(found: Any, expected: Any) -> bool:
    if isinstance(expected, list):
        is_list = isinstance(found, list | tuple | np.ndarray)
        if is_list and (len(expected), len(found)) == (2, 3) and isinstance(found[2], float | np.floating):
            expected = [*expected, 0]  # a vector's z may be left out
        return is_list and len(found) == len(expected) and all(map(is_close, found, expected))
    if isinstance(expected, dict):
        is_alike = isinstance(found, dict) and found.keys() == expected.keys()
        return is_alike and all(is_close(found[key], expected[key]) for key in expected)
    if isinstance(expected, int | float):
        return isinstance(found, int | float | np.number | np.bool_) and math.isclose(
            found, expected, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE
        )
    return isinstance(found, type(expected)) and found == expected


def shown(value: object) -> str:
    """As a test file would write it, with enough digits to paste it there."""
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    return "nothing" if value is None else str(value)


def mismatch_of(expectation: Expectation, player: Player) -> Mismatch | None:
    key, agent, expected = expectation.key, expectation.agent, expectation.value
    if agent is None:
        codes = [notice["code"] for notice in player.notices]
        return None if expected in codes else Mismatch(expectation.place, None, key, expected, shown(codes))
    if key in ("running", "started", "stopped"):
        runs = {"running": player.running, "started": player.started, "stopped": player.stopped}[key]
        found: Any = [run.label for run in runs if run.agent == agent]
        holds = sorted(found) == sorted(expected) if key == "running" else found == expected
        labels = tuple(expected)
    elif key == "vars":
        found, labels = _variable(expectation, agent, player), ()
        holds = _is_value(found, expected)
    else:
        found, absence = _find_value(expectation, agent, player)
        holds, labels = is_close(found, expected), (expectation.detail,)
        found = absence if found is None else found
    if holds:
        return None
    subject = " ".join(filter(None, [key, expectation.detail, f"of agent {agent}"]))
    return Mismatch(expectation.place, agent, subject, shown(expected), shown(found), labels)


def _explanation(expectation: Expectation, agent: int, player: Player) -> dict[str, Any]:
    try:
        return player.explain(agent)
    except RequestError as error:
        raise Mistake(expectation.place, f"there is no explanation: {error}") from None


def _variable(expectation: Expectation, agent: int, player: Player) -> object:
    name, variables = expectation.detail, _explanation(expectation, agent, player).get("vars", {})
    if name not in variables:
        raise Mistake(expectation.place, f"agent {agent} has no variable '{name}'{suggest(name, variables)}")
    return variables[name]


def _is_value(found: object, expected: object) -> bool:
    """Of a variable, written as `set` would write a field."""
    if isinstance(found, int):  # an id or a bool, which is exact
        return found == (0 if expected in (None, "none") else expected)
    return is_close(found, expected)


def _find_value(expectation: Expectation, agent: int, player: Player) -> tuple[object, str]:
    """The value or None, and the words for None."""
    started = [run for run in player.started if run.agent == agent]
    if expectation.key == "score":
        return started[0].score if started else None, "no run began in this step; 'explain' has every score"
    if expectation.key == "args":
        args = {name: value for run in started for name, value in run.args.items()}
        return args.get(
            expectation.detail
        ), f"no such arg in the runs that began, which have {shown([*args])}"
    pairs = _explanation(expectation, agent, player)["pairs"]
    scores = (
        pair["score"] for pair in pairs if label_of(pair["decision"], pair["target"]) == expectation.detail
    )
    return next(scores, None), "no such pair"
