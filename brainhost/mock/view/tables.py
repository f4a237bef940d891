"""Who does what to whom, and one agent's scores."""

from typing import Any

from rich.table import Table
from rich.text import Text

from brainhost.mock.engine import Engine
from brainhost.mock.view.palette import agent_colour, decision_colour

_BAR_WIDTH = 8


def draw_roster(engine: Engine, watched: int) -> Table:
    stage = engine.stage
    table = _table(4, 13, None)
    for agent in (agent for kind in stage.kinds.values() if kind.mobile for agent in kind.ids.tolist()):
        name = Text(stage.names[agent], agent_colour(engine, agent))
        name.stylize("reverse" if agent == watched else "")
        if not stage.present[agent]:
            table.add_row(name, Text("(gone)", "dim"))
        elif run := engine.runs.get(agent):
            table.add_row(name, Text(run.name, decision_colour(engine, run.name)), _name(engine, run.target))
        else:
            table.add_row(name, Text("(nothing)", "dim"))
    return table


def draw_scores(engine: Engine, explanation: dict[str, Any]) -> Table:
    """Each decision's best pair, with its considerations or the reason that it cannot win."""
    running = {(run["name"], run["target"]) for run in explanation["running"]}
    best: dict[str, dict[str, Any]] = {}
    for pair in explanation["pairs"]:
        best.setdefault(pair["decision"], pair)
    table = _table(max(map(len, best), default=0) + 2, 9, _BAR_WIDTH + 5, None)
    for decision, pair in best.items():
        colour = decision_colour(engine, decision)
        marker = "►" if (decision, pair["target"]) in running else " "
        bar = "█" * round(min(1, max(0, pair["score"])) * _BAR_WIDTH)
        factors = "  ".join(f"{factor['name']} {factor['score']:.2f}" for factor in pair["considerations"])
        table.add_row(
            Text(f"{marker} {decision}", colour),
            _name(engine, pair["target"]),
            Text.assemble(f"{pair['score']:.2f} ", (bar, colour)),
            Text(pair.get("reason") or factors),
            style="dim" if pair.get("reason") else None,
        )
    return table


def _name(engine: Engine, entity: int | None) -> Text:
    return Text(engine.stage.names[entity], engine.scenario.colour(entity) or "") if entity else Text()


def _table(*widths: int | None) -> Table:
    """Fixed widths keep the columns still from frame to frame. `None` takes the rest."""
    table = Table.grid(padding=(0, 1), expand=True)
    for width in widths:
        table.add_column(width=width, ratio=None if width else 1, no_wrap=True)
    return table
