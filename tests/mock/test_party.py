"""The party, on a real host over the socket."""

from collections import Counter
from itertools import pairwise

import pytest

GEAR = {
    "sword": ["strike"],
    "shield": ["taunt", "block"],
    "bow": ["shoot", "snipe"],
    "staff": ["zap", "fireball", "mend"],
    "boots": ["charge_in", "charge_out"],
}


@pytest.fixture(scope="module")
def story(record):
    return record("party", 1000)


def test_the_party_gets_on_with_no_notice(story):
    assert story.scenario.chests_opened >= 3
    assert story.notices == []


def test_abilities_come_and_go_with_the_gear(story):
    used = set()
    for item, decisions in GEAR.items():
        for run in (run for name in decisions for run in story.runs(name, "decision")):
            assert item in story.at_start(run).tags[run.agent]
            used.add((run.agent, item))
    kit = story.scenario.heroes[2]
    assert {item for hero, item in used if hero == kit} >= {"bow", "sword", "staff"}


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("follow", 0, 0), ("strike", 10, 19), ("fireball", 20, 40), ("mend", 25, 45), ("charge_out", 50, 70)],
)
def test_scores_stay_in_their_bands(story, name, low, high):
    assert all(low <= run.score <= high for run in story.runs(name, "decision"))


def test_both_uses_of_charge_share_a_cooldown(story):
    charges = sorted(story.runs("charge"), key=lambda run: run.agent)
    pairs = [(first, second) for first, second in pairwise(charges) if first.agent == second.agent]
    assert any(("to" in first.args) != ("to" in second.args) for first, second in pairs)
    assert min(story.began[second] - story.ended[first] for first, second in pairs) >= 80


def test_one_charge_closes_in_and_the_other_gets_away(story):
    def gain(run):
        return story.at_end(run).distance(run.agent, run.target) - story.at_start(run).distance(
            run.agent, run.target
        )

    assert max(map(gain, story.finished("charge_in"))) < 0
    assert max(map(gain, story.finished("charge_out"))) > 6


def test_spells_cost_what_the_brain_file_says(story):
    def mana_spent(run):
        return story.at_start(run).fields["mana"][run.agent] - story.at_end(run).fields["mana"][run.agent]

    for name, cost in [("fireball", 40), ("mend", 25)]:
        assert all(story.at_start(run).fields["mana"][run.agent] >= cost for run in story.runs(name))
        assert cost - 10 < max(map(mana_spent, story.finished(name, "task"))) <= cost


def test_nobody_swarms(story):
    def most_on_one_target(name):
        crowds = (
            Counter(run.target for run in frame.named(name) if run.role == "decision")
            for frame in story.frames
        )
        return max(max(crowd.values(), default=0) for crowd in crowds)

    assert [most_on_one_target(name) for name in ("strike", "maul", "taunt")] == [2, 3, 1]


def test_nobody_dithers(story):
    """Hardly a choice is dropped within half a second, unless its target fell."""
    choices = [run for run in story.ended if run.role == "decision"]
    dropped = [run for run in choices if story.ticks_of(run) < 5 and story.at_end(run).present[run.target]]
    assert len(dropped) < len(choices) / 20


def test_a_taunt_draws_orcs_through_the_threat_table(story):
    taunt = story.finished("taunt", "decision")[0]
    before, after = story.at_start(taunt), story.frames[story.ended[taunt] + 15]
    assert after.relations["threat"][:, taunt.agent].max() > 40
    on_taunter = [sum(run.target == taunt.agent for run in frame.named("maul")) for frame in (before, after)]
    assert on_taunter[0] <= on_taunter[1] == 3


def test_the_tether_brings_a_hero_all_the_way_back(story):
    for run in story.finished("tether"):
        assert story.at_start(run).distance(run.agent, run.target) > 22
        was_ordered_away = any(order.agent == run.agent for order in story.at_end(run).orders)
        assert was_ordered_away or story.at_end(run).distance(run.agent, run.target) < 9


def test_the_players_order_is_obeyed_at_once(story):
    orders = [(frame, order) for frame in story.frames for order in frame.orders]
    assert len(orders) >= 2
    for frame, order in orders:
        assert [(run.target, run.score) for run in frame.named("snipe", order.agent)] == [
            (story.scenario.chief, 0)
        ]
