"""The stage from above, a character for each entity."""

import numpy as np
from rich.text import Text

from brainhost.mock.engine import Engine
from brainhost.mock.stage import Floats
from brainhost.mock.view.palette import agent_colour, decision_colour

_Cell = tuple[int, int]
_NEIGHBOURS = ((0, 0), (1, 0), (-1, 0), (2, 0), (-2, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))


def draw_map(engine: Engine, watched: int, width: int, height: int) -> Text:
    stage, scenario = engine.stage, engine.scenario
    position = stage["position"]

    def cell_of(point: Floats) -> _Cell:
        x, y = (point / stage.size * (width - 1, height - 1)).round()
        return int(x), int(y)

    cells: dict[_Cell, tuple[str, str]] = {}
    for kind, glyph in scenario.glyphs.items():
        for entity in stage.present_of(kind).tolist():
            cells[cell_of(position[entity])] = glyph, scenario.colour(entity) or "grey62"
    for agent in stage.movers().tolist():
        # A cell is several paces across, so those who share one are drawn side by side.
        x, y = cell_of(position[agent])
        around = ((x + dx, y + dy) for dx, dy in _NEIGHBOURS if 0 <= x + dx < width and 0 <= y + dy < height)
        free = next((cell for cell in around if cell not in cells), (x, y))
        emphasis = "bold reverse" if agent == watched else "bold"
        cells[free] = stage.names[agent][0], f"{emphasis} {agent_colour(engine, agent)}"
    if (run := engine.runs.get(watched)) and run.target:
        for point in np.linspace(position[watched], position[run.target], width):
            cells.setdefault(cell_of(point), ("·", decision_colour(engine, run.name)))

    rows = (Text.assemble(*(cells.get((x, y), " ") for x in range(width))) for y in range(height))
    return Text("\n", no_wrap=True).join(rows)
