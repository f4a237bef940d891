"""A bundle takes long to make, so tests share one: the Godot sample's brains, and one that needs a plugin."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.host.conftest import LIBRARY
from tests.hosting import BRAINHOST

VILLAGE = Path(__file__).parents[1] / "clients/godot/village/village.yaml"
HAS_PLUGIN = not os.environ.get("BRAINHOST_PLAIN_BUNDLE")

PLUGIN = """\
import pickle
from pathlib import Path

import brainhost

MODEL = pickle.loads((Path(__file__).parent / "../models/model.pickle").read_bytes())

@brainhost.input(range=(0, 100))
def appetite(agent):
    from scales.spoons import SPOON
    return agent.hunger * float(next(iter(MODEL.values()))) * SPOON
"""
SPOONS = """\
from pathlib import Path
SPOON = float(Path(__file__).with_name("spoon.txt").read_text())
"""
# SortedDict({"rate": 4}), of a package that nothing imports by name.
MODEL = "csortedcontainers\nSortedDict\n((dVrate\nI4\nstR."


def write(files, folder=""):
    for name, text in files.items():
        (file := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())


def _write_plugin(folder):
    """Returns the flags for it."""
    files = {
        "brains/deep/npc.yaml": LIBRARY.replace("input: hunger", "input: appetite"),
        "code/my plugin.py": PLUGIN,
        "code/secret.py": "not for players",
        "code/__init__.py": "",
        "code/scales/spoons.py": SPOONS,
        "code/scales/spoon.txt": "2",
        "models/model.pickle": MODEL,
    }
    write(files, folder)
    return ["--plugin", "code/my plugin.py", "--include", "models", "--include", "code/scales/spoon.txt"]


def village_bundle(once, tmp_path_factory):
    """It has been moved since it was made, and what it was made from is gone."""

    def make():
        sources = (folder := tmp_path_factory.mktemp("bundle")) / "ai"
        write(
            {"village.yaml": VILLAGE.read_text("utf-8"), "a.test.yaml": "not for players"}, sources / "brains"
        )
        command = [*BRAINHOST, "bundle", "brains", "--out", "../made", "--max-lattice-points", "999"]
        command += _write_plugin(sources) if HAS_PLUGIN else []
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": 1800}
        result = subprocess.run(command, cwd=sources, **options)
        assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")
        shutil.rmtree(sources)
        return str((folder / "made").rename(folder / "the café's host"))

    return Path(once("village-bundle", make))
