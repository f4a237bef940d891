"""The guards, on a real host over the socket."""

import numpy as np
import pytest

from brainhost.mock.stage import Event
from tests.mock.story import Story


@pytest.fixture(scope="module")
def story(record):
    return record("guard", 900)


def test_intruders_are_caught_and_the_rounds_go_on(story):
    assert story.scenario.caught >= 1
    assert story.notices == []
    assert {run.target for run in story.runs("look_around")} >= set(story.scenario.posts)
    assert max(story.ticks_of(run) for run in story.began if run.leaf) < 150


def test_a_noise_sends_one_guard_to_look_who_then_raises_the_alarm(story):
    assert max(len(frame.named("investigate")) for frame in story.frames) == 1
    looker, alarm = story.runs("investigate")[0].agent, story.runs("alarm")[0]
    moods = [run.name for run in story.began if run.role == "state" and run.agent == looker]
    assert moods[:4] == ["idle", "suspicious", "alert", "idle"]
    assert alarm.agent == looker
    then, next_tick = story.frames[story.began[alarm] :][:2]
    assert len(then.named("alert")) == 1 < len(next_tick.named("alert"))


def test_the_plan_is_armory_weapon_intruder(story):
    thrust = story.runs("thrust")[0]
    (goal,) = story.at_start(thrust).named("stop_intruder", thrust.agent)
    steps = [(run.name, run.target) for run in story.during(goal, "task")]
    (armory,), (thief,) = story.scenario.armories, story.scenario.intruders
    assert steps[:4] == [("run", armory), ("take_spear", 0), ("run", thief), ("thrust", thief)]


def test_a_guard_walks_on_while_it_glances_at_a_colleague(story):
    glance = next(
        run
        for run in story.finished("glance")
        if all(frame.named("walk", run.agent) for frame in story.frames[story.began[run] : story.ended[run]])
        and story.ticks_of(run) >= 10
    )
    first, last = story.at_start(glance).fields, story.at_end(glance).fields
    way = last["position"][glance.target] - last["position"][glance.agent]
    assert glance.target in story.scenario.guards
    assert np.linalg.norm(last["position"][glance.agent] - first["position"][glance.agent]) > 2
    assert last["facing"][glance.agent] @ way / np.linalg.norm(way) > 0.5


def test_the_head_does_one_thing_at_a_time(story):
    for frame in story.frames:
        for glance in frame.named("glance"):
            assert not frame.named("look_around", glance.agent) + frame.named("alert", glance.agent)


def test_a_false_alarm_ends_in_idle(play):
    _, engine = play("guard")
    engine.tick()
    engine.stage.events.append(Event("noise", source=int(engine.scenario.posts[0]), radius=3))
    story = Story(engine, 60)
    (suspicion,) = story.finished("suspicious")
    assert [run.name for run in story.during(suspicion, "task")] == ["listen", "walk", "look_around"]
    assert story.frames[-1].named("idle", suspicion.agent)
