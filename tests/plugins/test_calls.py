"""When a function is called, and what becomes of its answer."""

import functools
from collections import Counter

import numpy as np
import pytest

import brainhost

KINDS = "kinds: {npc: {position: vector, x: number}, orc: {position: vector, x: number}}\n"


def brain(body, more=""):
    return f"{KINDS}{more}\nbrains: {{npc: {{{body}}}}}"


@brainhost.input(range=(0, 10))
def twice(agent):
    return agent.x * 2


@brainhost.input
def lead(agent, target):
    return (agent.x - target.x).tolist()


@pytest.mark.parametrize(
    ("body", "low", "high"),
    [
        ("decisions: {a: {considerations: [{input: twice}]}, b: {weight: 0.5}}", ["b"], ["a"]),
        ("decisions: {a: {when: twice > 5}, b: {weight: 0.5}}", ["b"], ["a"]),
        ("decisions: {a: {points: [{add: twice}]}, b: {points: 5}}", ["b"], ["a"]),
        ("decisions: {a: {weight: named}, b: {weight: 6}}", ["b"], ["a"]),
        ("decisions: {a: {targets: orc, weight: lead}, b: {weight: 0.5}}", ["b"], ["a@9"]),
        ("decisions: {a: {targets: {ref: nearest(orc)}, when: lead > 0}, b: {weight: 0.5}}", ["b"], ["a@9"]),
        ("decisions: {a: {when: 'exists(orc, where=other.x < twice / 2)'}, b: {weight: 0.5}}", ["b"], ["a"]),
        ("do: {selector: [[{check: twice > 5}, a], b]}", ["b"], ["a"]),
        ("do: {target: nearest(orc), do: {selector: [{while: lead > 0, do: a}, b]}}", ["b@9"], ["a@9"]),
        (
            "facts: {strong: twice > 5, won: null}, goals: {win: {want: {won: true}}}, actions: "
            "{a: {needs: {strong: true}, gives: {won: true}}, b: {cost: 2, gives: {won: true}}}",
            ["win", "b"],
            ["win", "a"],
        ),
    ],
)
def test_it_stands_wherever_an_input_can(play, body, low, high):
    game = play(brain(body, "inputs: {named: twice + 1}"), twice, lead)
    places = {"position": [0, 0]}
    entities = {"npc": {1: {"x": 1, **places}, 2: {"x": 4, **places}}, "orc": {9: {"x": 2, **places}}}
    assert game.step(entities) == {1: low, 2: high}
    assert game.notices == []


def test_args_and_explanations_have_its_value(play):
    decision = "{considerations: [{input: twice}], do: {task: hit, args: {power: =twice}}}"
    game = play(brain(f"decisions: {{a: {decision}}}"), twice)
    game.step({"npc": {1: {"x": 4}}})
    assert game.reply["started"]["args"][-1] == {"power": 8}
    (part,) = game.game.explain(1)["pairs"][0]["considerations"]
    assert (part["input"], part["score"]) == (8, pytest.approx(0.8))


@pytest.mark.parametrize(
    "body",
    [
        "do: {reactive_selector: [[{check: mood}, a], b]}",
        "states: {b: {transitions: [{when: mood, to: a}]}, a: {}}",
        "decisions: {a: {when: mood}, b: {weight: 0.5}}",
    ],
)
def test_a_new_answer_is_seen_though_the_world_stands_still(play, body):
    answers = [False]

    @brainhost.input
    def mood(agent):
        return answers * len(agent)

    game = play(brain(body), mood)
    assert [game.step({"npc": {1: {}}}), game.step()] == [{1: ["b"]}, {}]
    answers[0] = True
    assert game.step() == {1: ["a"]}


def test_an_agent_comes_once_in_a_think_in_batches_of_at_most_256(play):
    batches = []

    @brainhost.input
    def mood(agent):
        batches.append(agent.id.tolist())
        return agent.id % 2

    decisions = "a: {targets: orc, weight: mood * target.x}, b: {when: mood < 1, weight: 1 - mood}"
    game = play(brain(f"decisions: {{{decisions}}}"), mood)
    ids = list(range(1, 601))
    tables = [{"kind": "npc", "ids": ids}, {"kind": "orc", "ids": [701, 702], "fields": {"x": [1, 2]}}]
    assert game.step(tables=tables) == {each: ["a@702" if each % 2 else "b"] for each in ids}
    game.step()
    assert max(map(len, batches)) <= 256
    assert Counter(each for batch in batches for each in batch) == dict.fromkeys(ids, 2)


@pytest.mark.parametrize(
    ("decision", "targets"),
    [
        ("targets: {kinds: orc, within: 3.5}, weight: spy", [11, 12, 13]),
        ("targets: {kinds: orc, nearest: 2}, weight: spy", [11, 12]),
        ("targets: {kinds: orc, nearest: 2}, when: target.x > 2, weight: spy", [13, 14]),
        ("targets: orc, when: spy > 0 and target.x > x + 4", [15, 16]),
        ("targets: {kinds: orc, within: 4.5}, when: spy > 0 and distance > 2.5, weight: spy", [13, 14]),
        ("targets: orc, when: 'count(orc, within=1, around=target) < 3', weight: spy", [11, 16]),
        ("targets: orc, when: x > 0, weight: spy", []),
        ("targets: {ref: nearest(orc)}, when: target.x > 1, weight: spy", []),
        ("targets: {ref: nearest(orc), within: 0.5}, weight: spy", []),
        pytest.param("targets: {ref: nearest(orc)}, when: spy > 0 and target.x > 1", []),
        pytest.param(
            "targets: {kinds: orc, nearest: 2}, when: spy > 0 and target.x > x + 2",
            [13, 14, 15, 16],
        ),
    ],
)
def test_pairs_come_after_the_filters(play, decision, targets):
    seen = []

    @brainhost.input
    def spy(target):
        seen.extend(target.id.tolist())
        return target.x

    game = play(brain(f"decisions: {{a: {{{decision}}}}}"), spy)
    orcs = {10 + x: {"position": [x, 0], "x": x} for x in range(1, 7)}
    game.step({"npc": {1: {"position": [0, 0], "x": 0}}, "orc": orcs})
    game.step()  # now with a running pair
    assert sorted(set(seen)) == targets


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda agent: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda agent: exit(3), "SystemExit: 3"),
        (lambda agent: 1.0, "shape (2,), but returned shape ()"),
        (lambda agent: np.ones((2, 1)), "but returned shape (2, 1)"),
        (lambda agent: None, "but returned NoneType"),
        (lambda agent: ["a", "b"], "a column of numbers"),
        (lambda agent: agent, "but returned entities"),
    ],
)
def test_a_failure_scores_0_and_is_told_once_for_each_reload(play, caplog, answer, message):
    @brainhost.input(range=(0, 1))
    def bad(agent):
        return answer(agent)

    decisions = "a: {considerations: [{input: bad, invert: true}]}, b: {when: bad}, c: {weight: 0.1}"
    game = play(brain(f"decisions: {{{decisions}}}"), bad)
    assert game.step({"npc": {1: {}, 2: {}}}) == {1: ["c"], 2: ["c"]}
    (notice,) = game.reply["notices"]
    assert (
        notice["code"] == "input_failed"
        and "input 'bad'" in notice["message"]
        and message in notice["message"]
    )
    game.step()
    assert (game.notices, caplog.text.count("Traceback")) == ([], 1)
    game.game.reload("brain.yaml")
    assert [pair["score"] for pair in game.game.explain(1)["pairs"][1:]] == [0, 0]  # and takes no notice
    game.step()
    assert (game.notices, caplog.text.count("Traceback")) == ([notice["message"]], 2)


def test_ctrl_c_passes_through_the_kernel_at_the_first_batch(play):
    calls = []

    @brainhost.input
    def slow(agent):
        calls.append(len(agent))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play(brain("decisions: {a: {weight: slow}}"), slow).step(
            tables=[{"kind": "npc", "ids": [*range(1, 999)]}]
        )
    assert len(calls) == 1


def test_a_decorator_above_the_mark_is_called(play):
    @functools.wraps(twice)
    def halved(agent):
        return twice(agent) / 2

    game = play(brain("decisions: {a: {weight: twice}}"), halved)
    game.step({"npc": {1: {"x": 3}}})
    assert game.reply["started"]["score"].tolist() == [3]
