import math

import pytest

from brainhost import RequestError
from tests.playing import Player

LIBRARY = """
    kinds:
      npc: {position: vector, fear: [0, 1], coins: number, home: {entity: shop}}
      shop: {position: vector, price: number}
      wolf: {position: vector}
    considerations: {scared: {input: fear}}
    brains:
      npc:
        decisions:
          work: {weight: 9}
          flee: {targets: {kinds: wolf, within: 15}}
          sleep: {targets: {ref: home}}
          buy: {priority: 1, targets: {kinds: shop, nearest: 1}, when: fear < 1 and coins >= target.price}
          hide: {considerations: [scared]}
          ratio: {considerations: [{input: fear / fear, range: [0, 1], name: odds}]}
          dream: {weight: 0.25, min_score: 0.5 }
          gamble: {weight: coins - coins}
"""


@pytest.fixture
def player():
    player = Player(LIBRARY)
    shops = {7: {"price": 9, "position": [1, 0]}, 8: {"position": [2, 0]}, 9: {"position": [3, 0]}}
    player.step({"npc": {1: {"coins": 5}}, "shop": shops, "wolf": {4: {"position": [16, 0]}}})
    return player


def test_every_loser_has_its_reason_and_the_winner_comes_first(player):
    assert {label: pair.get("reason") for label, pair in player.explain(1).items()} == {
        "buy@8": None,
        "work": "a lower priority than 'buy'",
        "buy@7": "when: 'coins >= target.price' is false",
        "buy@9": "not among the nearest targets",
        "flee": "no targets: there is no wolf within 15",
        "sleep": "no targets: 'ref' names no other entity",
        "hide": "vetoed by 'scared', which scores 0",
        "ratio": "vetoed by 'odds', whose input is NaN",
        "dream": "its score, 0.25, is not above min_score, 0.5",
        "gamble": "its weight is 0",
    }
    assert list(player.explain(1))[:3] == ["buy@8", "work", "dream"]
    assert math.isnan(player.explain(1)["ratio"]["considerations"][0]["input"])


def test_only_the_best_sixteen_targets_of_a_decision_are_shown():
    player = Player(
        "kinds: {npc: {}, gem: {size: number}}\n"
        "brains: {npc: {decisions: {take: {targets: gem, points: target.size}}}}"
    )
    player.step({"npc": {1: {}}, "gem": {id: {"size": id} for id in range(2, 700)}})
    assert list(player.explain(1)) == [f"take@{id}" for id in range(699, 683, -1)]


@pytest.mark.parametrize(
    ("agent", "words"), [(99, "no such entity"), (0, "no such entity"), (7, "'shop', has no brain")]
)
def test_only_agents_are_explained(player, agent, words):
    with pytest.raises(RequestError, match=words) as refusal:
        player.game.explain(agent)
    assert refusal.value.code == "bad_message"


def test_points_are_listed_with_what_each_added():
    points = "[{add: y / y}, {first: [{add: 1, when: y > 0}, {add: 3}, {add: 9}]}]"
    player = Player(
        f"kinds: {{npc: {{y: number}}}}\nbrains: {{npc: {{decisions: {{act: {{points: {points}}}}}}}}}"
    )
    player.step({"npc": {1: {"y": 0}}})
    parts = player.explain(1)["act"]["considerations"]
    assert [(part["name"], part["score"]) for part in parts] == [("y / y", 0), ("1", 0), ("3", 3), ("9", 0)]
    assert math.isnan(parts[0]["input"])
