"""Which files make up a library, and their text."""

import json
import os
import re
import stat
from pathlib import Path

from brainhost.library.diagnostics import Mistake, Place, Source

MOST_FILES = 2000
MOST_BYTES = 2_000_000

_BOM = "\ufeff"
_ESCAPES = re.compile(r"(\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\.", re.IGNORECASE)


def _is_brain_file(name: str) -> bool:
    name = name.lower()
    is_test = name.endswith((".test.yaml", ".test.yml"))
    return name.endswith((".yaml", ".yml", ".json")) and not name.startswith(".") and not is_test


def find_files(path: Path) -> list[Path]:
    """In path order. Raises OSError if a folder cannot be read."""
    if not path.is_dir():
        return [path]

    def fail(error: OSError) -> None:
        raise error

    found: list[Path] = []
    visited: set[str] = set()
    for folder, subfolders, names in os.walk(path, onerror=fail, followlinks=True):
        real_folder = os.path.realpath(folder)
        if real_folder in visited or len(found) > MOST_FILES:
            subfolders.clear()
            continue
        visited.add(real_folder)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        found += [Path(folder, name) for name in names if _is_brain_file(name)]
    return sorted(found, key=lambda file: file.parts)


def _as_yaml(text: str) -> str:
    """JSON is YAML, but for tabs between values and characters that are escaped in two halves."""
    return _ESCAPES.sub(
        lambda found: json.loads(f'"{found[1]}"') if found[1] else found[0], text.replace("\t", " ")
    )


def is_json(path: str) -> bool:
    return path.lower().endswith(".json")


def source_of(path: str, saved: str) -> Source:
    """`saved` is the file's text as it is, with any BOM and carriage returns."""
    text = re.sub(r"\r\n?", "\n", saved.removeprefix(_BOM))
    return Source(path, _as_yaml(text) if is_json(path) else text)


def index_in_saved(path: str, saved: str, index: int) -> int:
    """Where a character of `source_of(path, saved)` came from."""
    index += saved.startswith(_BOM)
    for found in re.finditer(
        f"(\r\n)|{_ESCAPES.pattern}" if is_json(path) else "(\r\n)", saved, re.IGNORECASE
    ):
        if found.start() >= index:
            break
        index += len(found[0]) - 1 if found.lastindex else 0
    return index


def read_source(path: Path) -> Source:
    start = Place(Source(str(path)))
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Mistake(start, "this is not a regular file")
        if status.st_size > MOST_BYTES:
            raise Mistake(start, f"a brain file may have {MOST_BYTES} bytes")
        return source_of(str(path), path.read_bytes().decode())
    except OSError as error:
        raise Mistake(start, f"cannot read this file: {error.strerror}") from None
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode("utf-8-sig")
        place = Place(Source(str(path), before), len(before))
        raise Mistake(place, "this file is not UTF-8 text; save it as UTF-8") from None
