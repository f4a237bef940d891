"""A small brain file for the tests that use a real host, and a world to go with it."""

INN = """\
kinds:
  villager: {position: vector, hunger: [0, 100]}
  tavern: {position: vector, price: number}
brains:
  villager:
    decisions:
      eat:
        targets: {kinds: tavern, within: 100}
        considerations: [{input: hunger}, {input: distance, invert: true}]
      idle: {weight: 0.1}
"""

HUNGRY_ANN_AND_AN_INN = """
    spawn("ann", "villager", {"hunger": 90.0})
    spawn("inn", "tavern", {"position": Vector2(10, 0)})
"""


def wait_for_events(game, count):
    game.until(f"events.size() >= {count}")
    return game.take_events()
