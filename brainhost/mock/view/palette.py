"""One colour for each decision, the same on the map and in the tables."""

from brainhost.mock.engine import Engine

_COLOURS = ("yellow", "bright_blue", "green", "magenta", "bright_red", "cyan", "dark_orange", "red", "orchid")


def decision_colour(engine: Engine, name: str) -> str:
    known = list(engine.scenario.actions)
    return _COLOURS[known.index(name) % len(_COLOURS)] if name in known else "default"


def agent_colour(engine: Engine, agent: int) -> str:
    run = engine.runs.get(agent)
    return engine.scenario.colour(agent) or (decision_colour(engine, run.name) if run else "default")
