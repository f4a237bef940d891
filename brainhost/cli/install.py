"""`brainhost install`: copies an engine's client into a game project, so that its version is the host's."""

import re
from enum import StrEnum
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path, PurePosixPath
from typing import Annotated

import typer

from brainhost.cli.failure import Failure

_GODOT_ADDON = "addons/brainhost"
_GODOT_PLUGIN = f'"res://{_GODOT_ADDON}/plugin.cfg"'
_GODOT_AUTOLOAD = f'"*res://{_GODOT_ADDON}/brainhost.gd"'
_UNITY_PACKAGE = "com.brainhost.client"

_STRING = r'"(?:[^"\\]|\\.)*"'
# Strings and comments are matched so that they are stepped over: either can look like a section.
_GODOT_TOKEN = re.compile(
    rf"^\[(?P<section>[\w./-]+)\][ \t]*(?=\r?$)|^(?P<key>[\w./-]+)[ \t]*=[ \t]*|{_STRING}|;[^\n]*",
    re.MULTILINE | re.DOTALL,
)
_GODOT_STRING = re.compile(_STRING)
_GODOT_STRING_LIST = re.compile(rf"PackedStringArray\((?P<items>(?:\s*{_STRING}\s*,?)*)\s*\)")


class Engine(StrEnum):
    GODOT = "godot"
    UNITY = "unity"


def install(
    engine: Annotated[Engine, typer.Argument(help="The game's engine.")],
    project: Annotated[Path, typer.Argument(help="The game project's folder.")],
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
    if re.search(r"^config_version=[0-4]\s*$", before, re.MULTILINE):
        raise Failure(f"{settings} is from Godot 3 or older; the addon needs Godot 4.3 or later")
    addon = settings.parent / _GODOT_ADDON
    after = _enable_plugin(_add_autoload(before, settings, addon), settings)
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


def _add_autoload(text: str, settings: Path, addon: Path) -> str:
    start = _find_value(text, "autoload", "Brainhost")
    if start is None:
        return _add_setting(text, "autoload", f"Brainhost={_GODOT_AUTOLOAD}")
    value = _GODOT_STRING.match(text, start)
    # Godot's editor may have rewritten the path as the script's uid.
    uid_file = addon / "brainhost.gd.uid"
    uid = uid_file.read_text(encoding="utf-8").strip() if uid_file.is_file() else None
    if value is None or value[0].strip('"*') not in (_GODOT_AUTOLOAD.strip('"*'), uid):
        raise Failure(f"{_place(text, start, settings)}: another autoload is named Brainhost; rename it")
    return text[:start] + _GODOT_AUTOLOAD + text[value.end() :]


def _enable_plugin(text: str, settings: Path) -> str:
    start = _find_value(text, "editor_plugins", "enabled")
    if start is None:
        return _add_setting(text, "editor_plugins", f"enabled=PackedStringArray({_GODOT_PLUGIN})")
    value = _GODOT_STRING_LIST.match(text, start)
    if value is None:
        raise Failure(f"{_place(text, start, settings)}: the enabled plugins are not a PackedStringArray")
    plugins = _GODOT_STRING.findall(value["items"])
    if _GODOT_PLUGIN in plugins:
        return text
    return text[: value.start("items")] + ", ".join([*plugins, _GODOT_PLUGIN]) + text[value.end("items") :]


def _find_value(text: str, section: str, key: str) -> int | None:
    """Where that setting's value starts."""
    current = None
    for token in _GODOT_TOKEN.finditer(text):
        current = token["section"] or current
        if current == section and token["key"] == key:
            return token.end()
    return None


def _add_setting(text: str, section: str, line: str) -> str:
    """Put `line` first in its section: the game's own autoloads may use Brainhost as they start."""
    newline = "\r\n" if "\r\n" in text else "\n"
    current = None
    for token in _GODOT_TOKEN.finditer(text):
        current = token["section"] or current
        if current == section and token["key"]:
            return text[: token.start()] + line + newline + text[token.start() :]
    ending = "" if text.endswith("\n") else newline
    return text + ending + newline.join(["", f"[{section}]", "", line, ""])


def _place(text: str, offset: int, settings: Path) -> str:
    line = text.count("\n", 0, offset) + 1
    return f"{settings}:{line}"
