"""While one game has taken all the memory, any thread of the host may fail to get some."""

import pytest

from tests.host.conftest import LIBRARY
from tests.hosting import wait_until

FAILING = """\
from pathlib import Path
import brainhost
from brainhost.host import connections, router, sessions, watcher

WANTED, real = Path(__file__).with_name("wanted"), {0}

def failing(*arguments):
    if WANTED.exists():
        WANTED.unlink()
        raise MemoryError
    return real(*arguments)

{0} = failing

@brainhost.input(range=(0, 1))
def unused(agent):
    return agent.hunger
"""


@pytest.fixture
def failing_in(serve, tmp_path):
    def start(function):
        (plugin := tmp_path / "failing.py").write_text(FAILING.format(function))
        return serve(LIBRARY, "--plugin", str(plugin)), tmp_path / "wanted"

    return start


@pytest.mark.parametrize(
    "function", ["router.select", "connections.Connections.log_silences", "watcher.find_files"]
)
def test_the_hosts_own_threads_go_on(function, failing_in, connect):
    host, wanted = failing_in(function)
    game = connect(host).hello()
    wanted.touch()
    wait_until(lambda: not wanted.exists())
    host.library.write_text(LIBRARY.replace("eat", "dine"), encoding="utf-8")
    wait_until(lambda: "dine" in game.step(90)["names"])


def test_a_request_that_cannot_even_be_refused_costs_one_world(failing_in, connect):
    host, wanted = failing_in("sessions.Sessions._refusal")
    game, bystander = connect(host).hello(), connect(host).hello()
    wanted.touch()
    assert "out of memory" in game.ask(type="nonsense")["message"]
    assert game.step()["code"] == "no_hello" and bystander.step(90)["names"] == ["eat"]
