import sys
from pathlib import Path
from textwrap import dedent

import pytest

import brainhost
from tests.playing import tables_of


@pytest.fixture(autouse=True)
def in_new_folder(tmp_path, monkeypatch):
    """What plugins import is forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


class Played:
    def __init__(self, brain, *plugins):
        Path("brain.yaml").write_text(dedent(brain))
        self.game = brainhost.Game(brainhost.load("brain.yaml", plugins=plugins))
        self.tick = 0

    def step(self, entities=None, **parts):
        """The runs that began, by agent."""
        self.tick += 1
        snapshot = {"tick": self.tick, "time": self.tick, "tables": tables_of(entities or {})}
        self.reply = reply = self.game.step(snapshot | parts)
        self.notices = [each["message"] for each in reply.get("notices", ()) if each["level"] != "info"]
        rows, started = reply["started"], {}
        for agent, name, target in zip(rows["agent"].tolist(), rows["name"], rows["target"], strict=True):
            started.setdefault(agent, []).append(reply["names"][name] + (f"@{target}" if target else ""))
        return started


@pytest.fixture
def play():
    return Played
