import shlex
import shutil
from pathlib import Path

import pytest

from tests.godot.engine import NoGodotError, find_godot, make_project
from tests.godot.game import Game
from tests.godot.peers import ScriptedHost
from tests.hosting import BRAINHOST


@pytest.fixture(scope="session")
def godot(once):
    try:
        return once("godot", lambda: str(find_godot()))
    except NoGodotError as error:
        pytest.skip(f"THE GODOT ADDON IS NOT TESTED: no Godot 4.3 or later, and {error}. Set GODOT.")


@pytest.fixture(scope="session")
def project(godot, once, tmp_path_factory):
    def make():
        folder = tmp_path_factory.mktemp("imported")
        make_project(godot, Path(__file__).parent / "project", folder)
        return str(folder)

    # Games write their logs inside it, so each worker plays a copy.
    return shutil.copytree(once("godot-project", make), tmp_path_factory.mktemp("godot"), dirs_exist_ok=True)


@pytest.fixture(scope="session")
def brainhost_command(tmp_path_factory):
    """One file that runs this checkout's brainhost, for the addon to start."""
    script = tmp_path_factory.mktemp("with space") / "brainhost"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(BRAINHOST)} "$@"\n')
    script.chmod(0o755)
    return str(script)


@pytest.fixture
def launch(godot, project, tmp_path):
    """`launch(*flags, project=, **environment)` starts a game, which must end cleanly."""
    games = []

    def start(*flags, project=project, **variables):
        games.append(Game(godot, project, tmp_path / f"game{len(games)}.log", *flags, **variables))
        return games[-1]

    yield start
    for game in games:
        if game.process.returncode is None:
            game.quit()


@pytest.fixture
def play(launch):
    """`play(endpoint)` starts a game that ticks every frame, or with `lockstep` only at step()."""

    def start(endpoint, *flags, lockstep=False, **variables):
        game = launch(*flags, BRAINHOST_ENDPOINT=endpoint, **variables)
        game.run(f"Brainhost.tick_rate = {0 if lockstep else 10_000}")
        return game

    return start


@pytest.fixture
def router():
    host = ScriptedHost()
    yield host
    host.socket.close()
