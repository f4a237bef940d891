"""The kernel's own elementary functions, read through `explain`."""

import math

import numpy as np
import pytest

from tests.playing import Player

VECTORS = {"position": "vector", "facing": "vector"}


def inputs_of(*expressions, **fields):
    considerations = [{"input": text, "range": [0, 1]} for text in expressions]
    kind = {name: VECTORS.get(name, "number") for name in fields}
    player = Player(
        {"kinds": {"npc": kind}, "brains": {"npc": {"decisions": {"d": {"considerations": considerations}}}}}
    )
    player.step({"npc": {1: fields}})
    return [each["input"] for each in player.explain(1)["d"]["considerations"]]


@pytest.mark.parametrize(
    ("a", "b", "power"),
    [
        *[(10, 3, 1000), (2, -2, 0.25), (-3, 3, -27), (-1, 101, -1), (2, 100, 2.0**100), (0, 0, 1)],
        *[
            (0, 0.3, 0),
            (0, -1, math.inf),
            (1, math.inf, 1),
            (0.5, math.inf, 0),
            (4, 0.5, 2),
            (1e30, 2.5, math.inf),
        ],
    ],
)
def test_powers_that_should_be_exact_are(a, b, power):
    assert inputs_of("a ** b", a=a, b=b) == [power]


def test_a_negative_base_has_only_whole_powers():
    assert np.isnan(inputs_of("a ** 0.5", "a ** 1.3", "a ** b", a=-2, b=2.5)).all()


def test_nan_spreads_through_min_and_max_and_fails_comparisons():
    assert np.isnan(
        inputs_of("min(a / a, 1)", "min(1, a / a)", "max(a / a, 1)", "clamp(a / a, 0, 1)", a=0)
    ).all()
    assert inputs_of("a / a < 1", "a / a >= 1", "a / a == a / a", "a / a != 1", a=0) == [0, 0, 0, 1]


def test_modulo_and_floor_are_pythons():
    assert inputs_of("a % 3", "7 % a", "floor(a)", "floor(-a)", "floor(b)", a=-2.5, b=2**30) == [
        0.5,
        -0.5,
        -3,
        2,
        2**30,
    ]


@pytest.mark.parametrize(
    ("way", "degrees"), [("3, 0", 0), ("3, 3", 45), ("0, 0, 2", 90), ("-1, 1", 135), ("-5, 0", 180)]
)
def test_round_angles_are_exact(way, degrees):
    assert inputs_of(f"angle(vector({way}))", position=[0, 0], facing=[2, 0]) == [degrees]


@pytest.mark.parametrize(
    ("curve", "exact"),
    [
        ({"power": 0.37}, lambda x: x**0.37),
        ({"power": 11.5}, lambda x: x**11.5),
        ({"logistic": {"steepness": 200}}, lambda x: 1 / (1 + np.exp(-200 * (x - 0.5)))),
        ({"iaus": {"type": "logit"}}, lambda x: np.clip(np.log(x / (1 - x)) / 5 + 0.5, 0, 1)),
        ({"iaus": {"type": "normal"}}, lambda x: np.exp(-30 * (x - 0.5) ** 2)),
        ({"iaus": {"type": "sine"}}, lambda x: 0.5 * np.sin(2 * np.pi * x) + 0.5),
    ],
)
def test_curves_are_within_a_millionth(curve, exact):
    decision = {"min_score": -1, "considerations": [{"input": "x", "curve": curve}]}
    player = Player({"kinds": {"npc": {"x": [0, 1]}}, "brains": {"npc": {"decisions": {"d": decision}}}})
    xs = np.linspace(0, 1, 20001, dtype=np.float32)[1:-1]
    player.step(tables=[{"kind": "npc", "ids": np.arange(1, len(xs) + 1), "fields": {"x": xs}}])
    assert np.abs(player.reply["started"]["score"] - exact(xs.astype(float))).max() < 1e-6
