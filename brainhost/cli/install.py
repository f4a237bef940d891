"""`brainhost install`: copies an engine's client into a game project, so that its version is the host's."""

from enum import StrEnum
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path, PurePosixPath
from typing import Annotated

import typer

from brainhost.cli import godot_settings
from brainhost.cli.failure import Failure

_UNITY_PACKAGE = "com.brainhost.client"


class Engine(StrEnum):
    GODOT = "godot"
    UNITY = "unity"


def install(
    engine: Annotated[Engine, typer.Argument(metavar="ENGINE", help="The game's engine: godot or unity.")],
    project: Annotated[Path, typer.Argument(metavar="PROJECT", help="The game project's folder.")],
) -> None:
    """Copy the Godot addon or the Unity package into a project. Run it again after an upgrade."""
    try:
        if not project.exists():
            raise Failure(f"{project} does not exist")
        typer.echo(_install_godot(project) if engine is Engine.GODOT else _install_unity(project))
    except OSError as error:
        raise Failure(f"cannot install into {error.filename or project}: {error.strerror}") from None


def _install_godot(project: Path) -> str:
    settings = project if project.name == "project.godot" else project / "project.godot"
    if not settings.is_file():
        raise Failure(f"{project} is not a Godot project: it has no project.godot")
    # As bytes, so that line endings and anything that is not UTF-8 come back as they were.
    before = settings.read_bytes().decode("utf-8", "surrogateescape")
    after, addon = godot_settings.with_addon(before, settings), settings.parent / godot_settings.ADDON
    _mirror(files("brainhost.engines") / "godot" / "addons" / "brainhost", addon)
    if after != before:
        draft = settings.with_name("project.godot.new")
        draft.write_bytes(after.encode("utf-8", "surrogateescape"))
        draft.chmod(settings.stat().st_mode)
        draft.replace(settings.resolve())
    return f"installed and enabled {addon}; if the project is open in Godot, reload it"


def _install_unity(project: Path) -> str:
    if not (project / "Assets").is_dir():
        raise Failure(f"{project} is not a Unity project: it has no Assets folder")
    package = project / "Packages" / _UNITY_PACKAGE
    _mirror(files("brainhost.engines") / "csharp" / "unity" / _UNITY_PACKAGE, package)
    return f"installed {package}"


def _mirror(source: Traversable, folder: Path) -> None:
    """Make `folder` a copy of `source`. An older version's leftover scripts would not compile."""
    if not source.is_dir():
        raise Failure(f"this installation of brainhost lacks {source}; install brainhost again")
    if folder.is_symlink():
        raise Failure(f"{folder} is a link, and what it points to is not brainhost's to replace")
    contents = _read_tree(source, PurePosixPath())
    for path in sorted(folder.rglob("*"), reverse=True):
        name = PurePosixPath(path.relative_to(folder).as_posix())
        if any(part.startswith(".") for part in name.parts):
            continue
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                path.rmdir()
        elif name not in contents or path.is_symlink():
            path.unlink()
    for name, data in contents.items():
        path = folder / name
        # An untouched file costs the editor no import.
        if not path.is_file() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)


def _read_tree(source: Traversable, prefix: PurePosixPath) -> dict[PurePosixPath, bytes]:
    contents = {}
    for entry in source.iterdir():
        if entry.is_dir():
            contents.update(_read_tree(entry, prefix / entry.name))
        else:
            contents[prefix / entry.name] = entry.read_bytes()
    return contents
