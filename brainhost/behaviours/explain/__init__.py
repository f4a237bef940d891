"""Why an agent does what it does. Explaining changes nothing."""

from typing import Any

import numpy as np

from brainhost.behaviours.director import Director
from brainhost.behaviours.explain.choices import Standing, explain_choice
from brainhost.behaviours.explain.outline import explain_mind, variables_of
from brainhost.behaviours.minds import actives_of
from brainhost.behaviours.nodes.choosing import Choosing
from brainhost.behaviours.roots import ORDERED, PINNED
from brainhost.behaviours.think import Mind
from brainhost.library.behaviours import Utility
from brainhost.library.checked import Brain


def explanation_of(director: Director, slot: int, brain: Brain) -> dict[str, Any]:
    scene = director.scene
    director.look_at_world()
    scene.calls.is_silent = True
    try:
        return _explain(director, director.minds.by_slot.get(slot) or Mind(slot, 0, brain))
    finally:
        scene.calls.is_silent = False
        scene.calls.raise_interruption()


def _explain(director: Director, mind: Mind) -> dict[str, Any]:
    scene, slot = director.scene, mind.slot
    is_paused = bool(
        scene.world.field("paused").read("bool", np.array([slot], np.int32), scene.world.slots)[0]
    )
    running: list[dict[str, Any]] = []
    standings = []
    if mind.brain.choice:
        standings.append(root := _root_standing(director, mind, mind.brain.choice))
        if root.running:
            running.append({"name": root.running.decision.name, "role": "decision", "target": root.target_id})
    for active, target in actives_of(mind):
        if run := active.live_run(scene, target):
            running.append({"name": run.name, "role": run.role, "target": run.target})
        if isinstance(active, Choosing):
            option, is_pinned = active.option(scene) if active.run else None, active.is_pinned()
            standings.append(
                Standing(
                    active.node,
                    target.slot,
                    option,
                    active.target.slot,
                    active.target.id,
                    active.began,
                    is_pinned,
                )
            )
    standings += [
        Standing(node, target.slot) for node, target in dict(mind.stuck).items() if isinstance(node, Utility)
    ]
    pairs = [
        {**pair.as_message(), **({} if standing.node is mind.brain.choice else {"under": standing.node.path})}
        for standing in standings
        for pair in explain_choice(scene, slot, standing, is_paused=is_paused)
    ]
    extras = {"vars": variables_of(scene, mind), **explain_mind(scene, mind, running[0] if running else None)}
    return {"running": running, "pairs": pairs, **{key: value for key, value in extras.items() if value}}


def _root_standing(director: Director, mind: Mind, node: Utility) -> Standing:
    scene, seat = director.scene, director.roots.seats[mind.slot]
    waiting = director.orders.waiting.get(mind.slot)
    return Standing(
        node,
        running=scene.plan.options.get(seat["decision"]),
        target=int(seat["target"]),
        target_id=mind.target.id if mind.main else int(scene.world.ids[seat["target"]]),
        began=float(seat["began"]),
        is_pinned=bool(seat["is_held"] & PINNED),
        is_ordered=bool(seat["is_held"] & ORDERED),
        waiting_order=waiting[0].decision if waiting else None,
    )
