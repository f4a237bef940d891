import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brainhost import Limits, RequestError
from tests.playing import Player

LIBRARY = """
    world: {wind: vector}
    relations: {owes: number}
    kinds:
      npc: {a: number, at: vector, mood: {enum: [calm, cross]}, pal: {entity: npc}}
      cup: {}
    brains:
      npc:
        momentum: 1
        decisions:
          show:
            points: a + at.x + 10 * (mood == 'cross') + 100 * (pal != none) + owes(self, pal) + world.wind.y
"""


def started(**limits):
    player = Player(LIBRARY, limits=Limits(**limits))
    fields = {"a": 1, "at": [2, 0], "mood": 0, "pal": 0}
    player.step({"npc": {1: fields, 2: fields}, "cup": {7: {}}}, world={"wind": [0, 0]})
    return player


def score(player, agent=1):
    return player.explain(agent)["show"]["score"]


def table(kind="npc", ids=(1,), **fields):
    return {"kind": kind, "ids": list(ids), "fields": fields}


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"tick": 1.5}, "'tick' must be an integer, but is a float"),
        ({"time": None}, "'time' must be a number, but is nil"),
        ({"time": math.inf}, "'time' must be finite"),
        ({"time": 0.1}, "'time' ran backwards, from 0.125 to 0.1"),
        ({"done": [1.5]}, "'done' must be a column of signed 64-bit integers"),
        ({"failed": 3}, "'failed' must be a column, but is an integer"),
        ({"world": {"wind": "north"}}, "world.wind must be a number, a bool or a vector, but is a string"),
        ({"world": {3: 1}}, "a key of 'world' must be a string"),
        (
            {"relations": {"owes": {"from": [1], "to": [2, 7], "value": [1]}}},
            "relations.owes.to has length 2",
        ),
        ({"relations": {"owes": {"from": [1], "to": [0], "value": [1]}}}, "relations.owes names id 0"),
        ({"orders": [{"agent": 1}]}, "orders[0].decision must be a string"),
        ({"events": {"name": "hit"}}, "'events' must be an array, but is a map"),
        ({"events": [{"name": "hit", "to": "bob"}]}, "events[0].to must be an integer"),
        ({"removed": [True]}, "'removed' must be a column of signed 64-bit integers"),
        ([7], "tables[1] must be a map"),
        ([{"ids": [1]}], "tables[1].kind must be a string, but is nil"),
        ([table(ids=[3, 0])], "tables[1] (npc) has id 0"),
        ([table(ids=[3, 4, 3])], "has id 3 twice"),
        ([table(ids=[2**63])], "ids must be a column of signed 64-bit integers"),
        ([table(ids=[7])], "id 7 is in two kinds, 'cup' and 'npc'"),
        ([table(ids=[5]), table("mug", [5])], "id 5 is in two kinds, 'npc' and 'mug'"),
        ([table(a=[1, 2])], "tables[1] (npc).fields.a has length 2, where ids has 1"),
        ([table(mood=["calm"])], "fields.mood[0] must be a number (an enum travels as its integer)"),
        ([table(ids=[1, 2], a=[1, None])], "fields.a[1] must be a number, but is nil"),
        ([table(ids=[1, 2], at=[[1, 2], 3])], "fields.at[1] must be a vector"),
        ([table(at=[[1, 2, 3, 4]])], "fields.at[0] has 4 items"),
        ([table(at=[[1, "2"]])], "each part of a vector in tables[1] (npc).fields.at must be a number"),
        ([table(tags=["bow"])], "fields.tags must hold an array of strings for each entity"),
        ([table(tags=[])], "fields.tags has length 0"),
        ([table(a=np.array(["x"]))], "fields.a must hold numbers"),
        ([table("k" * 300)], "a name may have 256"),
        ([table() | {"complete": "yes"}], "complete must be true or false"),
    ],
)
def test_a_bad_snapshot_names_its_cause_and_changes_nothing(parts, words):
    player = started()
    parts = parts if isinstance(parts, dict) else {"tables": parts}
    tables = [table(ids=[1, 9], a=[50, 50]), *parts.get("tables", [])]
    with pytest.raises(RequestError) as refusal:
        player.game.step({"tick": 2, "time": 5, "removed": [2], "done": [1], **parts, "tables": tables})
    assert refusal.value.code == "bad_message"
    assert words in str(refusal.value)
    assert player.step() == {1: "show", 2: "show"}
    assert (player.stopped, score(player)) == ([], 3)


@pytest.mark.parametrize(
    ("limit", "parts"),
    [
        ({"entities": 4}, {"tables": [table(ids=[3]), table("cup", [4])]}),
        ({"tables": 3}, {"tables": [table()] * 4}),
        ({"kinds": 2}, {"tables": [table("mug", [3])]}),
        ({"fields": 5}, {"tables": [table(b=[1])]}),
        ({"tags": 2}, {"tables": [table(tags=[["a", "b", "c"]])]}),
        ({"relation_pairs": 1}, {"relations": {"owes": {"from": [1, 2], "to": [2, 1], "value": [1, 1]}}}),
    ],
)
def test_each_limit_names_its_flag_and_changes_nothing(limit, parts):
    player = started(**limit)
    with pytest.raises(RequestError, match="--max-" + next(iter(limit)).replace("_", "-")) as refusal:
        player.step(**parts)
    assert refusal.value.code == "too_large"
    assert player.step() == {1: "show", 2: "show"}


def test_a_full_world_can_still_swap_entities_and_pairs():
    player = started(entities=3, relation_pairs=1)
    for value in (5, 6):
        player.step({"npc": {1: {"pal": 2}}}, relations={"owes": {"from": [1], "to": [2], "value": [value]}})
    assert score(player) == 109
    assert player.step({"npc": {3: {}}}, removed=[2]) == {1: "show", 3: "show"}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"a": [math.nan, 5]}, "npc.a of entity 1 was sent nan"),
        ({"at": [[1e39, 0], [6, 0]]}, "npc.at of entity 1 was sent [inf, 0.0, 0.0]"),
        ({"mood": [0.5, 0], "a": [1, 5]}, "npc.mood of entity 1 was sent 0.5, which is no 32-bit integer"),
        ({"at": [9, 9], "a": [1, 5]}, "npc.at is declared as vector, but was sent plain numbers"),
        ({"pal": [2.0, 1.0], "a": [1, 5]}, "npc.pal is declared as entity, but was sent floats"),
    ],
)
def test_a_bad_value_is_left_as_it_was_with_one_notice(fields, words):
    player = started()
    player.step(tables=[table(ids=[1, 2], **fields)])
    assert (score(player, 1), score(player, 2)) == (3, 7)
    assert player.codes == ["bad_value"] and words in player.notices[0]["message"]
    player.step(tables=[table(ids=[1, 2], **fields)])
    assert player.codes == []


@pytest.mark.parametrize("dtype", ["f2", ">f4", "f8", "i1", "u2", "i4", "u8", "?"])
def test_any_numpy_column_serves(dtype):
    player = started()
    every_other = np.array([0, 9, 1, 9], dtype)[::2]
    player.step(
        tables=[
            {"kind": "npc", "ids": np.array([2, 1], "u4"), "fields": {"a": every_other, "mood": every_other}}
        ]
    )
    assert (score(player, 1), score(player, 2)) == (13, 2)


def test_relations_end_with_a_zero_or_with_either_entity():
    player = started()
    owes = {"owes": {"from": [1, 2, 1], "to": [2, 1, 55], "value": [20, 30, 1]}}
    player.step({"npc": {1: {"pal": 2}, 2: {"pal": 1}}}, relations=owes)
    assert (score(player, 1), score(player, 2)) == (123, 133)
    assert "owes(1, 55) names an entity that is not in the world" in player.notices[0]["message"]
    player.step(relations={"owes": {"from": [2], "to": [1], "value": [-0.0]}})
    assert score(player, 2) == 103
    player.step(removed=[2])
    player.step({"npc": {2: {}}})
    assert score(player, 1) == 103


def test_unknown_keys_are_passed_over():
    player = started()
    player.step(colour="red")
    assert player.codes == []


IDS = st.lists(st.integers(1, 12), unique=True, max_size=8)
TABLES = st.lists(
    st.tuples(st.sampled_from(["npc", "cup"]), IDS, st.booleans(), st.none() | st.integers(0, 9)), max_size=3
)


@given(st.lists(st.tuples(IDS, TABLES), max_size=8))
def test_the_cast_follows_a_plain_model(snapshots):
    """Odd ids are agents and even ones cups, so that no snapshot is refused."""
    player, model = Player(LIBRARY), {}
    for removed, drawn in snapshots:
        model = {id: a for id, a in model.items() if id not in removed}
        tables = []
        for kind, ids, complete, a in drawn:
            ids = [id for id in ids if id % 2 == (kind == "npc")]
            tables.append(
                table(kind, ids, **({} if a is None else {"a": [a] * len(ids)})) | {"complete": complete}
            )
            if kind == "npc":
                model = {id: a for id, a in model.items() if id in ids or not complete}
                model |= {id: model.get(id, 0) if a is None else a for id in ids}
        player.step(removed=removed, tables=tables)
        assert {id: score(player, id) for id in player.runs} == model


def test_an_id_may_move_to_another_kind_once_a_complete_table_drops_it():
    player = started()
    assert player.step(
        tables=[table("cup", [2]), table(ids=[1, 7]) | {"complete": True}], removed=[7]
    ).keys() == {1, 7}
