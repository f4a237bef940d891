"""Times sets, limits and intervals, each beside the same brain without them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from in_process import WARM_UP, Timed
from workloads import HERE, make_world, stir

AGENTS, TICKS = 10_000, WARM_UP + 100
IDS = np.arange(1, AGENTS + 1)

Row = tuple[str, float, float, str]  # what; the time without and with; the target


def _abilities(number: int, has_targets: bool) -> dict[str, Any]:
    """Three decisions, whose numbers differ from every other set's so that no work is shared."""
    own = 1 + number / 200
    mana = {"input": "mana", "curve": {"power": own}}
    hurt = {"input": "health", "invert": True, "curve": {"logistic": {"midpoint": own / 2}}}
    strike = {"considerations": [mana, {"input": "health", "output": [own / 4, 1]}]}
    if has_targets:
        strike = {
            "targets": {"kinds": "orc", "within": 12},
            "considerations": [
                mana,
                {"input": "distance", "invert": True},
                {"input": "target.health", "range": [100 * own, 0]},
            ],
        }
    return {
        f"strike_{number}": strike,
        f"mend_{number}": {"when": f"mana > {10 * own}", "considerations": [hurt, mana], "cooldown": 2},
        f"brace_{number}": {"considerations": [hurt], "weight": 0.2 * own},
    }


def sets(has_targets: bool) -> Iterator[Row]:
    random = np.random.default_rng(0)
    fields = {"position": "vector", "health": [0, 100]}
    kinds = {"hero": {**fields, "mana": [0, 100]}, "orc": fields}
    just_five = {name: each for n in range(0, 60, 12) for name, each in _abilities(n, has_targets).items()}
    all_sets = {f"s{n}": {"when": f'has("t{n}")', "decisions": _abilities(n, has_targets)} for n in range(60)}
    plain = Timed({"kinds": kinds, "brains": {"hero": {"decisions": just_five}}})
    equipped = Timed({"kinds": kinds, "sets": all_sets, "brains": {"hero": {"use": list(all_sets)}}})
    tags = [[f"t{n}" for n in random.choice(60, 5, replace=False)] for _ in IDS]
    heroes = {name: random.uniform(0, 100, AGENTS).astype("f4") for name in ("health", "mana")}
    heroes["position"] = random.uniform(0, 300, (AGENTS, 2)).astype("f4")
    orcs = {"position": random.uniform(0, 300, (2000, 2)), "health": random.uniform(0, 100, 2000)}
    first = [
        {"kind": "hero", "ids": IDS, "fields": {"tags": tags}},
        {"kind": "orc", "ids": -IDS[:2000], "fields": orcs},
    ]
    for tick in range(TICKS):
        _redraw(heroes["health"], random)
        _redraw(heroes["mana"], random)
        for game in (plain, equipped):
            game.step(tables=[{"kind": "hero", "ids": IDS, "fields": heroes}, *(first if tick == 0 else [])])
    what = "a third of the decisions with targets" if has_targets else "no decision with targets"
    yield f"60 sets, 5 for each agent; {what}", np.median(plain.steady), np.median(equipped.steady), "1.5x"


def _redraw(values: Any, random: np.random.Generator) -> None:
    is_new = random.random(len(values)) < 0.02
    values[is_new] = random.uniform(0, 100, is_new.sum())


def places(by_distance: bool) -> Iterator[Row]:
    random = np.random.default_rng(0)
    taste = {"input": "distance", "range": [450, 0]} if by_distance else {"input": "target.comfort"}
    sleep = {"targets": "bed", "considerations": [{"input": "need"}, taste]}
    kinds = {
        "npc": {"position": "vector", "need": [0, 100]},
        "bed": {"position": "vector", "comfort": [0, 1]},
    }
    free, limited = (
        Timed(
            {
                "kinds": kinds,
                "brains": {"npc": {"decisions": {"sleep": sleep | limit, "idle": {"weight": 0.001}}}},
            }
        )
        for limit in ({}, {"limit": {"per_target": 1}})
    )
    npcs = {
        "position": random.uniform(0, 300, (AGENTS, 2)).astype("f4"),
        "need": random.uniform(10, 100, AGENTS),
    }
    beds = {"position": random.uniform(0, 300, (100, 2)), "comfort": random.uniform(0.2, 1, 100)}
    sleepers: set[int] = set()
    for _ in range(TICKS):
        _redraw(npcs["need"], random)
        # Two sleepers get up in each tick, and everybody else wants their beds.
        npcs["need"][random.choice(sorted(sleepers), 2) - 1 if sleepers else []] = 0
        tables = [
            {"kind": "npc", "ids": IDS, "fields": npcs},
            {"kind": "bed", "ids": -IDS[:100], "fields": beds},
        ]
        free.step(tables=tables)
        reply = limited.step(tables=tables)
        sleepers -= set(reply["stopped"]["agent"].tolist())
        sleepers |= set(reply["started"]["agent"][reply["started"]["target"] != 0].tolist())
        assert 90 <= len(sleepers) <= 100, len(sleepers)
    what = "100 places, the nearest is best" if by_distance else "100 places, all agree on the best"
    yield what, np.median(free.steady), np.median(limited.steady), "3x"
    yield f"{what}; the first tick, with all free", free.times[0], limited.times[0], "3x"


def interval(workload: str) -> str:
    """Scoring is the kernel's part of a step."""
    random = np.random.default_rng(0)
    world, text = make_world(workload, AGENTS, random), (HERE / f"{workload}.yaml").read_text()
    every_tick = Timed(text)
    staggered = Timed(text.replace("    decisions:", f"    interval: {10 / 60}\n    decisions:"))
    for _ in range(TICKS):
        stir(workload, world, random)
        for game in (every_tick, staggered):
            game.step(
                tables=[
                    _table(kind, rows, sign)
                    for sign, (kind, rows) in zip((1, -1), world.items(), strict=True)
                ]
            )
    whole, tenth = (np.median(game.scoring_times[WARM_UP:]) for game in (every_tick, staggered))
    steps = np.median(every_tick.steady) / np.median(staggered.steady)
    worst = max(staggered.steady) / np.median(staggered.steady)
    ratios = f"{whole / tenth:.1f}x | {steps:.1f}x | {worst:.2f}x"
    return f"| {workload} | {whole:.2f} ms | {tenth:.2f} ms | {ratios} |"


def _table(kind: str, rows: Any, sign: int) -> dict[str, Any]:
    return {
        "kind": kind,
        "ids": sign * IDS[: len(rows)],
        "fields": {name: rows[name].copy() for name in rows.dtype.names},
    }


def main() -> None:
    print(f"| {AGENTS:,} agents | Without | With | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for rows in (sets(True), sets(False), places(True), places(False)):
        for what, without, with_it, target in rows:
            print(
                f"| {what} | {without:.2f} ms | {with_it:.2f} ms | {with_it / without:.2f}x | {target} |",
                flush=True,
            )
    print(
        "\n| Scoring | At every tick | Every tenth | Cut (6x) | Of a whole step | Worst step to median (2x) |"
    )
    print("|---|--:|--:|--:|--:|--:|", interval("market"), interval("skirmish"), sep="\n")


if __name__ == "__main__":
    main()
