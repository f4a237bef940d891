"""Writes files so that a failure loses nothing."""

import os
import shutil
import stat
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from brainhost.inspector.refusal import Refusal


def read_saved(path: str) -> str:
    """With any BOM and carriage returns."""
    try:
        return Path(path).read_bytes().decode(errors="surrogateescape")
    except OSError as error:
        raise Refusal(f"cannot read {path}: {error.strerror}") from None


def replace_all(texts: Mapping[str, tuple[str, str]]) -> None:
    """By path, what each file must still hold, and its new text. All are written before any is replaced."""
    with ExitStack() as stack:
        ready = {}
        try:
            for path, (_, new) in texts.items():
                real = Path(path).resolve()  # a link must stay one
                if not (os.access(real, os.W_OK) and real.stat().st_mode & stat.S_IWUSR) and real.exists():
                    raise Refusal(f"{path} is read-only; check it out, or make it writable, and save again")
                descriptor, name = tempfile.mkstemp(prefix=".", suffix=".tmp", dir=real.parent)
                stack.callback(Path(name).unlink, missing_ok=True)
                with os.fdopen(descriptor, "wb") as file:
                    file.write(new.encode())
                shutil.copymode(real, name)
                ready[path] = Path(name), real
            for path, (old, _) in texts.items():
                if read_saved(path) != old:
                    raise Refusal(f"{path} has changed on disk meanwhile, so nothing was saved")
            for path in texts:
                ready[path][0].replace(ready[path][1])
        except OSError as error:
            raise Refusal(f"cannot write {path}: {error.strerror}") from None


def create(folder: Path, name: str, text: str) -> Path:
    """If the name is taken, a number goes before its first dot."""
    stem, _, endings = name.partition(".")
    path = folder / name
    for number in count(2):
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
            break
        except FileExistsError:
            path = folder / f"{stem}-{number}.{endings}"
        except OSError as error:
            raise Refusal(f"cannot write {path}: {error.strerror}") from None
    return path
