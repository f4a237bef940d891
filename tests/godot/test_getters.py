"""Game code that changes the world while the addon is reading it."""

import pytest

from tests.client.scripted_host import values_in

KINDS = {"villager": {"money": "number", "hunger": "number", "position": "vector"}, "tavern": {}}
SCRIPT = """extends Node2D
var money := 0.0
var deed: Callable
func act():
    var once := deed
    deed = Callable()
    if once.is_valid(): once.call()
    return money + 10
"""
GETTERS = {"method": "func get_hunger(): return act()", "property": "var hunger:\n    get: return act()"}


@pytest.fixture(params=GETTERS)
def game(request, play, router):
    """A snapshot is in flight, with the inn and the villagers ann, bob and cat, who share a script."""
    game = play(router.endpoint)
    game.inn, game.ann, game.bob, game.cat = game.run(f"""
        var model := node_with({SCRIPT + GETTERS[request.param]!r})
        kept.villager = model.get_script()
        model.free()
        var ids := [spawn("inn", "tavern")]
        for who in ["ann", "bob", "cat"]:
            ids.append(spawn(who, "villager", {{"money": ids.size()}}, kept.villager.new()))
        return ids
    """)
    router.welcome(KINDS)
    game.first = router.receive("snapshot")
    return game


def row(money):
    return {"money": money, "hunger": money + 10, "position": [0, 0]}


def world_after(game, router, deed):
    """What a host holds two snapshots after bob's getter has done the deed."""
    game.run(f"kept.bob.deed = func(): {deed}")
    world = {}
    for snapshot in [game.first, router.next_snapshot(), router.next_snapshot()]:
        for entity in snapshot.get("removed", []):
            world.pop(entity, None)
        for table in snapshot.get("tables", []):
            assert all(len(column) == len(table["ids"]) for column in table["fields"].values())
        for entity, fields in values_in(snapshot).items():
            world.setdefault(entity, {}).update(fields)
        assert all(order["agent"] in world for order in snapshot.get("orders", []))
    assert game.take_notices() == []
    return world


def test_a_getter_spawns(game, router):
    world = world_after(
        game,
        router,
        'spawn("kid", "villager", {"money": 4}, kept.villager.new()); '
        'brain("kid").paused = true; Brainhost.order(kept.kid, "cry")',
    )
    assert world.pop(game.get("Brainhost.id_of(kept.kid)")) == row(4) | {"paused": 1}
    assert world == {game.inn: {}, game.ann: row(1), game.bob: row(2), game.cat: row(3)}


@pytest.mark.parametrize("gone", ["inn", "ann", "bob", "cat", "ann cat bob"])
def test_a_getter_removes(game, router, gone):
    names = gone.split()
    deeds = ['brain("bob").enabled = false' if name == "bob" else f"kept.{name}.free()" for name in names]
    everyone = {"inn": {}, "ann": row(1), "bob": row(2), "cat": row(3)}
    assert world_after(game, router, "; ".join(deeds)) == {
        getattr(game, name): fields for name, fields in everyone.items() if name not in names
    }


def test_a_getter_pools_an_entity_and_pushes_fields(game, router):
    deed = (
        'brain("cat").enabled = false; brain("cat").enabled = true; '
        'brain("cat").set_field("money", 8); brain("ann").set_field("hunger", 9)'
    )
    assert world_after(game, router, deed) == {
        game.inn: {},
        game.ann: row(1) | {"hunger": 9},
        game.bob: row(2),
        game.cat: row(3) | {"money": 8},
    }


def test_a_getter_resets(game, router):
    game.run("kept.bob.deed = func(): Brainhost.reset()")
    router.decide()
    router.welcome(KINDS)
    assert values_in(router.receive("snapshot")) == values_in(game.first)


def test_the_handler_of_a_warning_frees_the_node_at_fault(play, router):
    game = play(router.endpoint)
    ann, bob = game.run("""
        Brainhost.noticed.connect(func(_level, _code, _message): kept.ann.free(), CONNECT_ONE_SHOT)
        return [spawn("ann", "villager", {"anything": "lots"}), spawn("bob", "villager")]
    """)
    router.welcome({"villager": {"anything": "number"}})
    assert values_in(router.receive("snapshot"))[bob] == {"anything": 1}
    assert router.next_snapshot()["removed"] == [ann]


def test_a_getter_may_have_arguments_that_all_have_defaults(play, router):
    game = play(router.endpoint)
    source = (
        "extends Node\nfunc get_hunger(scale := 2): return 3 * scale\nfunc money(a, b := 1): return a + b"
    )
    ann = game.get(f'spawn("ann", "villager", {{}}, node_with({source!r}))')
    router.welcome({"villager": {"hunger": "number", "money": "number"}})
    assert values_in(router.receive("snapshot")) == {ann: {"hunger": 6}}
    [(_, message)] = game.take_notices()
    assert "no property or method 'money'" in message
