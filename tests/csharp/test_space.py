"""Grids, paths, points and senses, between the client and `brainhost serve`."""

YARD = """\
grids: {walls: {plane: xy}}
kinds: {guard: {position: vector}, thief: {position: vector}}
brains:
  guard:
    senses: {of: thief, sight: {range: 9, blocked_by: walls}}
    decisions:
      leave:
        targets: {points: {radius: 1, spacing: 0.25, on: walls}}
        weight: 1 + target.x
        do: {task: walk, args: {way: "=path(walls, target)"}}
"""


def test_a_changed_cell_changes_the_path_and_what_is_seen(game, serve):
    def next_way():
        game.do("explain", 1)
        game.step()
        walk = game.changes[-1].handle
        assert game.do("arg", walk, "vector", "point") == [0.25, 2.25, 0]
        way = game.do("arg", walk, "path", "way")
        game.do("done", walk)
        return [point[:2] for point in way]

    game.open(serve(YARD).endpoint)
    game.add("guard", 1, position=[-0.75, 2.25, 0])
    game.add("thief", 2, position=[0.25, 2.25, 0])
    # The puppet's grids have their origin at (-1, 2), and cells of 0.5.
    game.do("grid", "walls", 3, 2, bytes([0, 1, 0, 0, 0, 0]))
    assert next_way() == [[-0.75, 2.25], [-0.75, 2.75], [-0.25, 2.75], [0.25, 2.75], [0.25, 2.25]]
    game.do("cell", "walls", 1, 1, True)
    assert next_way() == []
    game.do("cell", "walls", 1, 0, False)
    assert next_way() == [[-0.75, 2.25], [-0.25, 2.25], [0.25, 2.25]]
    game.do("explain", 1)
    game.step()
    behind_wall, in_sight = game.explanations[1].text, game.explanations[-1].text
    assert " leave at (0.25, 2.25, 0)" in in_sight
    assert "thief 2 is unknown, 1 away: " in behind_wall
    assert "thief 2 is seen, 1 away" in in_sight
    assert game.notices == []
