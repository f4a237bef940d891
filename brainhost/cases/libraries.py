"""The libraries that cases play: where they are, and how they are loaded and edited."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from brainhost.cases.definitions import Case, Edit
from brainhost.expressions.python_inputs import PythonInput
from brainhost.library.checked import Library
from brainhost.library.diagnostics import Diagnostic, Mistake, Source
from brainhost.library.files import MOST_FILES, find_files, read_source
from brainhost.library.loader import load_sources
from brainhost.library.nodes import Scalar

HOW_TO_NAME_ONE = "to play another library, give the case its path, as in 'library: ../brains'"

Sources = tuple[Source, ...]


class Libraries:
    """Reads and loads a library once, however many cases play it."""

    def __init__(self, inputs: Sequence[PythonInput] = ()) -> None:
        self._inputs = inputs
        self._sources: dict[Path, Sources] = {}
        self._loaded: dict[Sources, Library] = {}

    def load(self, sources: Sources) -> Library:
        """Every library of every case is loaded here. Raises LibraryError."""
        if sources not in self._loaded:
            self._loaded[sources] = load_sources(list(sources), self._inputs)
        return self._loaded[sources]

    def sources_of(self, case: Case) -> Sources:
        if isinstance(case.library, Scalar):
            return (Source("library", case.library.text),)
        path = library_path(case)
        if path not in self._sources:
            files = _brain_files(path, case)
            if not files:
                raise Mistake(case.place, f"there is no brain file in {path}; {HOW_TO_NAME_ONE}")
            if len(files) > MOST_FILES:
                raise Mistake(case.place, f"{path} has more than {MOST_FILES} brain files; {HOW_TO_NAME_ONE}")
            self._sources[path] = tuple(map(read_source, files))
        return self._sources[path]


def _brain_files(path: Path, case: Case) -> list[Path]:
    try:
        return find_files(path)
    except OSError as error:
        raise Mistake(case.place, f"cannot read {error.filename}: {error.strerror}") from None


def library_path(case: Case) -> Path:
    """The one that the case names, or its file's folder, or from a folder of tests alone the one above."""
    if isinstance(case.library, Path):
        return case.library
    folder = Path(case.place.source.path).parent
    return folder if _brain_files(folder, case) else Path(os.path.normpath(folder / ".."))


def edited(sources: Sources, edit: Edit) -> Sources:
    """Copies with every occurrence replaced. The files stay as they are."""
    if not any(edit.old in source.text for source in sources):
        raise Mistake(edit.place, f"the library has no {edit.old!r} to replace")
    return tuple(Source(source.path, source.text.replace(edit.old, edit.new)) for source in sources)


def in_test_file(error: Diagnostic, case: Case) -> Diagnostic:
    """Moves an error in a case's own library to where that text stands in the test file."""
    if not isinstance(case.library, Scalar):
        return error
    blank_start = len(case.library.text) - len(case.library.text.lstrip())
    return replace(error, place=case.library.place_of(max(error.place.index - blank_start, 0)))
