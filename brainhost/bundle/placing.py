"""Puts a finished bundle in its folder, and never at the cost of a file that is not a bundle's."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from brainhost.bundle.layout import ENTRIES, MANIFEST, BundleError


def require_room(out: Path, sources: Iterable[Path]) -> None:
    for source in sources:
        if out.resolve().is_relative_to(source.resolve()):
            raise BundleError(f"{out} is inside {source}, which goes into the bundle; pick another --out")
        if any(source.resolve().is_relative_to(out.resolve() / entry) for entry in ENTRIES):
            raise BundleError(f"{source} is inside {out}, and would be replaced; pick another --out")
    for folder in (out, *out.parents):
        if os.path.lexists(folder) and not folder.is_dir():
            raise BundleError(f"{folder} is a file, and --out takes a folder")
    if out.is_dir() and any(out.iterdir()) and not (out / MANIFEST).is_file():
        raise BundleError(f"{out} is not empty, and is not an earlier bundle; pick another --out")


def place(bundle: Path, out: Path) -> None:
    """Whatever else is in `out` stays, such as Unity's .meta files. So does the old bundle, if this fails."""
    out.mkdir(parents=True, exist_ok=True)
    # Inside it, so that the rest is renaming. Windows cannot delete the files of a host that is running.
    with tempfile.TemporaryDirectory(prefix=".new-", dir=out, ignore_cleanup_errors=True) as name:
        (old := Path(name, "old")).mkdir()
        new = shutil.copytree(bundle, Path(name, "new"), symlinks=True)
        moves = [(out / entry, old / entry) for entry in ENTRIES if os.path.lexists(out / entry)]
        moves += [(entry, out / entry.name) for entry in new.iterdir()]
        with ExitStack() as undoing:
            for source, destination in moves:
                source.rename(destination)
                undoing.callback(destination.rename, source)
            undoing.pop_all()
