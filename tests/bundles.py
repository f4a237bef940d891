"""A bundle takes long to make, so tests share one."""

import subprocess
from pathlib import Path

from tests.hosting import BRAINHOST

VILLAGE = Path(__file__).parents[1] / "clients/godot/village/village.yaml"


def make_bundle(*arguments):
    command = [*BRAINHOST, "bundle", *arguments]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=1800)
    assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")


def village_bundle(once, tmp_path_factory):
    """Of the Godot sample's brains."""

    def make():
        out = tmp_path_factory.mktemp("bundle") / "the café's host"
        make_bundle(VILLAGE, "--out", out, "--max-lattice-points", "999")
        return str(out)

    return Path(once("village-bundle", make))
