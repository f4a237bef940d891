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
        assert f"{agent}'s scores" in text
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
    text = wait_until(lambda: "'s scores" in (text := frame()) and text)
    assert "reloaded" in text


def test_a_considerations_name_is_not_markup(play):
    _, frame = watch(play, "village", ("name: hungry", "name: '[/red]'"))
    assert "[/red]" in frame(150, 50)
