"""Finds Godot 4.3 or later, or unpacks Debian's into a cache folder. As a script, prints its path."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "brainhost" / "godot"
TEMPLATE = CACHE / "usr/bin/godot-template-release"
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
ADDON = Path(__file__).resolve().parents[2] / "clients/godot/addons/brainhost"

# Debian unstable's Godot needs a newer C library than the system's, so it runs under its own loader.
LAUNCHER = """\
#!/bin/sh
here=$(dirname "$0")
exec "$here/{loader}" --library-path "$here/{libraries}:$here/{libraries}/pulseaudio" "$here/{program}" "$@"
"""

EXPORT_PRESET = f"""\
[preset.0]
name="Linux"
platform="Linux"
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
custom_template/release="{TEMPLATE}"
"""


class NoGodotError(Exception):
    """There is none on this machine, and no way to get one."""


def find_godot():
    if chosen := os.environ.get("GODOT"):
        program = shutil.which(chosen)
        if not (program and _is_recent(program)):
            raise RuntimeError(f"GODOT is {chosen!r}, which does not run as Godot 4.3 or later")
        return program
    if TEMPLATE.exists() and _is_recent(CACHE / "godot"):
        return str(CACHE / "godot")
    for candidate in ("godot4", "godot"):
        if (program := shutil.which(candidate)) and _is_recent(program):
            return program
    _unpack_debian_package()
    return str(CACHE / "godot")


def make_project(godot, source, folder):
    """Copy the project `source` with the addon to `folder`, and let the editor index its classes."""
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns(".godot", "addons"), dirs_exist_ok=True)
    shutil.copytree(ADDON, folder / "addons/brainhost")
    return import_project(godot, folder)


def import_project(godot, folder):
    """Open `folder` in the headless editor, and return what that printed."""
    command = [godot, "--headless", "--path", folder, "--import"]
    output = _run(command, env=environment(folder))
    assert "ERROR" not in output, output
    return output


def export_project(folder, out):
    """Export a release build with Debian's Godot, and return the command that plays it."""
    (folder / "export_presets.cfg").write_text(EXPORT_PRESET)
    out.mkdir()
    command = [
        CACHE / "godot",
        "--headless",
        "--path",
        folder,
        "--export-release",
        "Linux",
        out / "game.x86_64",
    ]
    _run(command, env=environment(folder))
    # Godot takes the loader for its executable, and looks beside that for a pack of the same name.
    loader = _loader_in(CACHE)
    shutil.copy(loader, out / "game")
    return [
        out / "game",
        "--library-path",
        f"{loader.parent}:{loader.parent}/pulseaudio",
        out / "game.x86_64",
    ]


def environment(folder, **variables):
    """Keeps Godot's own settings and logs out of the user's home, and the user's host out of Godot."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("BRAINHOST_")}
    homes = {f"XDG_{kind}_HOME": str(folder / ".home") for kind in ("CONFIG", "DATA", "CACHE")}
    return {**inherited, **homes, "GODOT_SILENCE_ROOT_WARNING": "1", **variables}


def _is_recent(program):
    try:
        version = re.search(r"^(\d+)\.(\d+)", _run([program, "--headless", "--version"]), re.MULTILINE)
    except (OSError, RuntimeError):
        return False
    return version is not None and (int(version[1]), int(version[2])) >= (4, 3)


def _unpack_debian_package():
    """Needs no root and installs nothing: apt gets lists, a status file and a cache of its own."""
    mirror = _debian_mirror()
    print(f"Fetching Godot from Debian unstable into {CACHE} (about 650 MB)", file=sys.stderr)
    CACHE.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE.parent) as name:
        work = Path(name)
        for folder in ("lists/partial", "archives/partial", "empty", "tree"):
            (work / folder).mkdir(parents=True)
        (work / "status").touch()
        (work / "sid.list").write_text(f"deb [signed-by={KEYRING}] {mirror} sid main\n")
        settings = {
            "Dir::Cache": work,
            "Dir::State::Lists": work / "lists",
            "Dir::State::status": work / "status",
            "Dir::Etc::SourceList": work / "sid.list",
            "Dir::Etc::SourceParts": work / "empty",
            "Debug::NoLocking": "true",
            "APT::Install-Recommends": "false",
            "APT::Update::Error-Mode": "any",
            "Acquire::Retries": 3,
        }
        apt = ["apt-get", "--yes", *(f"--option={key}={value}" for key, value in settings.items())]
        try:
            _run([*apt, "update"])
            _run([*apt, "--download-only", "install", "godot", TEMPLATE.name])
        except RuntimeError as error:
            raise NoGodotError(f"apt could not fetch it: {error}") from None
        tree = work / "tree"
        for package in (work / "archives").glob("*.deb"):
            _run(["dpkg-deb", "--extract", package, tree])
        _write_launcher(tree)
        shutil.rmtree(CACHE, ignore_errors=True)
        tree.rename(CACHE)


def _debian_mirror():
    if shutil.which("apt-get") and shutil.which("dpkg-deb") and KEYRING.exists():
        # Reads the configured sources, so it works before any `apt-get update`.
        sites = _run(["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]).split()
        for site in sites:
            if site.endswith("/debian/"):
                return site
    raise NoGodotError("it can only be fetched on Debian")


def _loader_in(tree):
    return next(tree.glob("usr/lib/*-linux-*/ld-linux*"))


def _write_launcher(tree):
    loader = _loader_in(tree).relative_to(tree)
    program = next(path for path in tree.glob("usr/*/godot") if path.is_file()).relative_to(tree)
    launcher = tree / "godot"
    launcher.write_text(LAUNCHER.format(loader=loader, libraries=loader.parent, program=program))
    launcher.chmod(0o755)
    if not _is_recent(launcher):
        raise NoGodotError("Debian unstable's package does not run here")


def _run(command, **options):
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    if result.returncode:
        raise RuntimeError(f"{command[0]} ended with status {result.returncode}: {result.stdout[-2000:]}")
    return result.stdout


if __name__ == "__main__":
    try:
        print(find_godot())
    except NoGodotError as error:
        sys.exit(f"No Godot 4.3 or later, and {error}. Set GODOT to its path.")
