"""The stage from above, a character for each entity."""

from collections.abc import Mapping

import numpy as np
from rich.text import Text

from brainhost.mock.engine import Engine
from brainhost.mock.stage import Floats
from brainhost.mock.view.palette import EMIT_STYLE, action_colour, agent_colour

_Cell = tuple[int, int]
_NEIGHBOURS = ((0, 0), (1, 0), (-1, 0), (2, 0), (-2, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))


def draw_map(engine: Engine, watched: int, captions: Mapping[int, str], width: int, height: int) -> Text:
    stage, scenario = engine.stage, engine.scenario
    position = stage["position"]

    def cell_of(point: Floats) -> _Cell:
        x, y = (point / stage.size * (width - 1, height - 1)).round()
        return int(x), int(y)

    cells: dict[_Cell, tuple[str, str]] = {}
    for kind, glyph in scenario.glyphs.items():
        for entity in stage.present_of(kind).tolist():
            cells[cell_of(position[entity])] = glyph, scenario.colour(entity) or "grey62"
    drawn_at: dict[int, _Cell] = {}
    for agent in stage.movers().tolist():
        # A cell is several paces across, so those who share one are drawn side by side.
        x, y = cell_of(position[agent])
        around = ((x + dx, y + dy) for dx, dy in _NEIGHBOURS if 0 <= x + dx < width and 0 <= y + dy < height)
        drawn_at[agent] = free = next((cell for cell in around if cell not in cells), (x, y))
        emphasis = "bold reverse" if agent == watched else "bold"
        cells[free] = stage.names[agent][0], f"{emphasis} {agent_colour(engine, agent)}"
    for agent in captions.keys() & drawn_at.keys():
        _caption(cells, captions[agent], drawn_at[agent], width, height)
    if (run := engine.activity.leaf_of(watched)) and run.target:
        for point in np.linspace(position[watched], position[run.target], width):
            cells.setdefault(cell_of(point), ("·", action_colour(engine, run.name)))
    for centre, radius in scenario.danger_zones():
        grid = np.argwhere(np.ones((width, height)))
        points = grid / (width - 1, height - 1) * stage.size
        for x, y in grid[np.linalg.norm(points - centre, axis=1) <= radius].tolist():
            cells.setdefault((x, y), ("░", "red"))

    rows = (Text.assemble(*(cells.get((x, y), " ") for x in range(width))) for y in range(height))
    return Text("\n", no_wrap=True).join(rows)


def _caption(
    cells: dict[_Cell, tuple[str, str]], words: str, speaker: _Cell, width: int, height: int
) -> None:
    """In the nearest row that has room, as nothing else may be hidden."""
    x, y = speaker
    left = max(min(x - len(words) // 2, width - len(words)), 0)
    for row in (y - 1, y + 1, y - 2, y + 2, y - 3, y + 3):
        letters = {(column, row): (letter, EMIT_STYLE) for column, letter in enumerate(words, left)}
        if 0 <= row < height and cells.keys().isdisjoint(letters):
            cells |= letters
            return
