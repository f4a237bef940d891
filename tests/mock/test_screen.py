"""The live view, drawn from a real host's replies."""

import io
import re

import pytest
from rich.console import Console

from brainhost.mock.view.screen import Screen
from tests.hosting import wait_until


def watch(play, name, *edits):
    """Return the host, and a function that plays a tick and draws it."""
    host, engine = play(name, *edits)
    screen = Screen(engine, name, host.library)

    def frame(width=80, height=24):
        screen.record(engine.tick())
        console = Console(file=io.StringIO(), width=width, height=height)
        console.print(screen)
        screen.ask_for_scores()
        return console.file.getvalue()

    frame()
    return host, frame


@pytest.mark.parametrize(
    ("name", "agent", "fallback"), [("village", "Ada", "idle"), ("skirmish", "Ash", "advance")]
)
def test_the_view_fills_the_window_and_has_every_part(play, name, agent, fallback):
    host, frame = watch(play, name)
    for width, height in [(80, 24), (60, 18), (150, 50)]:
        text = frame(width, height)
        assert len(text.splitlines()) == height
        assert max(map(len, text.splitlines())) == width
        assert re.search(r"round trip \d+\.\d\d ms", text)
        assert f"{agent}'s mind" in text
        assert re.search(rf"{fallback} .* 0\.1\d", text)
        assert str(host.library) in text.replace("\n", "")
    assert "needs a window of 60x18" in frame(50, 10)


def test_a_broken_save_shows_as_text_until_it_is_mended(play):
    host, frame = watch(play, "village")
    host.edit("input: hunger,", "input: hungre, '[/bold]': 1,")
    wait_until(lambda: "the last good brain plays on" in frame())
    text = frame(200, 50)
    assert re.search(r"│ village\.yaml:\d+:\d+: error", text)
    assert "[/bold]" in text

    host.edit("input: hungre, '[/bold]': 1,", "input: hunger,")
    text = wait_until(lambda: "'s mind" in (text := frame()) and text)
    assert "reloaded" in text


def test_a_considerations_name_is_not_markup(play):
    _, frame = watch(play, "village", ("name: hungry", "name: '[/red]'"))
    assert "[/red]" in frame(150, 50)


def draw_when(play, name, wanted, *edits):
    """The screen just after the first run of that name began."""
    host, engine = play(name, *edits)
    screen = Screen(engine, name, host.library)
    ticks_left = 400
    while ticks_left := ticks_left - 1:
        screen.record(changes := engine.tick())
        screen.ask_for_scores()
        if any(run.name == wanted for run in changes.started):
            ticks_left = min(ticks_left, 5)
    console = Console(file=io.StringIO(), width=100, height=30)
    console.print(screen)
    assert len(console.file.getvalue().splitlines()) == 30
    return console.file.getvalue()


def test_a_guards_state_goal_task_plan_and_shout_show(play):
    text = draw_when(play, "guard", "alarm", ("range: 14", "range: 60"), ("keep_range: 22", "keep_range: 60"))
    assert re.search(r"alert ▸ stop_intruder.*\n.*└ run armory", text)
    assert "plan: go_to_armory → get_weapon → " in text
    assert "idle → alert: " in text
    assert "Intruder!" in text
    assert text.count("▒") > 40


def test_the_partys_gear_and_orders_show(play):
    text = draw_when(play, "party", "snipe")
    assert re.search(r"Kit \)» +snipe ▸ shoot Urk", text)
    assert "order" in text


def test_the_reach_of_a_slam_shows(play):
    text = draw_when(
        play, "boss", "slam", ("health <= 66", "health <= 100"), ('"count(raider, within=8)"', "1000000")
    )
    assert "SLAM" in text
    assert "► uninterruptible" in text
    assert text.count("░") > 20
