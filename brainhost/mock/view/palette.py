"""One colour for each decision or task, the same on the map and in the tables."""

from brainhost.mock.engine import Engine

_COLOURS = ("yellow", "bright_blue", "green", "magenta", "bright_red", "cyan", "dark_orange", "red", "orchid")
EMIT_STYLE = "italic bright_yellow"


def action_colour(engine: Engine, name: str) -> str:
    known = list(engine.scenario.actions)
    return _COLOURS[known.index(name) % len(_COLOURS)] if name in known else "default"


def agent_colour(engine: Engine, agent: int) -> str:
    leaf = engine.activity.leaf_of(agent)
    return engine.scenario.colour(agent) or (action_colour(engine, leaf.name) if leaf else "default")
