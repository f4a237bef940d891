"""Plugins in a real host."""

import os
from pathlib import Path

import pytest
import zmq

from tests.host.conftest import Peer
from tests.hosting import wait_until

BRAIN = "kinds: {npc: {hunger: number}}\nbrains: {npc: {decisions: {eat: {weight: mood * 1}}}}"
PLUGIN = """\
import brainhost
import tuning
print("the plugin ran")

@brainhost.input
def mood(agent):
    return agent.hunger * tuning.FACTOR * 2
"""


class Session:
    def __init__(self, host, context):
        self.host, self.peer = host, Peer(context, host.endpoint).hello()
        self.peer.step(1)

    @property
    def mood(self):
        """Or whatever else the weight of `eat` is."""
        return round(self.peer.ask(type="explain", agent=1)["pairs"][0]["score"] / 1.15, 3)

    def save(self, name, old, new, code="reloaded"):
        """Returns the messages up to that notice. The file keeps its time, as in two quick saves."""
        file, notices = self.host.library.with_name(name), []
        before = file.stat()
        draft = file.with_name(".draft")
        draft.write_text(file.read_text().replace(old, new))
        os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns))
        draft.replace(file)

        def is_told():
            notices.extend(self.peer.step().get("notices", ()))
            return any(notice["code"] == code for notice in notices)

        wait_until(is_told)
        return "\n".join(notice["message"] for notice in notices)


@pytest.fixture
def session(serve, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    Path("mood.py").write_text(PLUGIN)
    Path("tuning.py").write_text("print('the neighbour ran')\nFACTOR = 1\n")
    context = zmq.Context()
    yield Session(serve(BRAIN, "--plugin", str(tmp_path / "mood.py")), context)
    context.destroy(linger=0)


def test_each_save_runs_only_the_code_that_it_must(session):
    def seen():
        return session.mood, *map(session.host.log.count, ("the plugin ran", "the neighbour ran"))

    assert seen() == (2, 1, 1)
    session.save(session.host.library.name, "* 1", "* 10")
    assert seen() == (20, 1, 1)
    session.save("mood.py", "* 2", "* 3")
    assert seen() == (30, 2, 1)
    session.save("tuning.py", "= 1", "= 2")
    assert seen() == (60, 3, 2)


def test_broken_code_keeps_the_last_good_until_it_is_mended(session):
    assert "mood.py:7:5: error: " in session.save("mood.py", "* 2", "* * 3", "reload_failed")
    assert session.mood == 2
    session.save("mood.py", "* * 3", "* 3")
    assert "tuning.py:2:1: error: " in session.save("tuning.py", "= 1", "= x", "reload_failed")
    assert session.mood == 3
    session.save("tuning.py", "= x", "= 5")
    assert session.mood == 15


def test_a_failing_function_leaves_one_traceback_for_each_reload(session):
    assert "did you mean 'hunger'" in session.save("mood.py", "hunger", "hungr", "input_failed")
    assert "notices" not in session.peer.step()
    assert session.host.log.count('mood.py", line 7, in mood') == 1
    session.save(session.host.library.name, "* 1", "* 2", "input_failed")
    assert session.host.log.count('mood.py", line 7, in mood') == 2
