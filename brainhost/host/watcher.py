"""Loads the library again whenever its files or plugins have changed and come to rest.

It compares what the files are, rather than listening for events, so it does not matter how they were
written: in place, by rename, through a link, on a network share, or by swapping the whole folder.
"""

import logging
import queue
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from brainhost.compiler.plan import plan_of
from brainhost.expressions.python_inputs import PythonInput
from brainhost.library.checked import Library
from brainhost.library.diagnostics import Diagnostic, LibraryError, Place, Source
from brainhost.library.files import find_files
from brainhost.library.loader import load_sources, read_sources
from brainhost.library.plugins import merged, run_plugin

LOOK_EVERY = 0.04
AT_REST_AFTER = 0.1

log = logging.getLogger(__name__)


def _state_of(path: Path) -> object:
    try:
        files = find_files(path)
    except OSError as error:
        return error.errno
    return [(file, _state_of_file(file)) for file in files]


def _state_of_file(file: Path) -> object:
    try:
        status = file.stat()
    except OSError as error:
        return error.errno
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _log_warnings(library: Library) -> None:
    for warning in library.warnings:
        log.warning("%s", warning)


class Watcher:
    """`outcomes` gets each new library, or its errors."""

    def __init__(self, path: Path, plugins: Sequence[Path] = ()) -> None:
        self._path, self._plugins = path, plugins
        self._inputs: dict[Path, tuple[object, list[PythonInput]]] = {}  # with the state that gave them
        self._state = self._state_now()
        self.library = self._prepared(None)  # the last good one
        self.outcomes: queue.SimpleQueue[Library | LibraryError] = queue.SimpleQueue()

    def _state_now(self) -> object:
        return _state_of(self._path), list(map(_state_of_file, self._plugins))

    def _inputs_of(self, plugin: Path) -> list[PythonInput]:
        """A plugin may train a model or start a thread, so it is run again only when it was saved itself."""
        state = _state_of_file(plugin)
        if plugin not in self._inputs or self._inputs[plugin][0] != state:
            self._inputs[plugin] = state, run_plugin(plugin)
        return self._inputs[plugin][1]

    def _prepared(self, earlier: Library | None) -> Library:
        library = load_sources(read_sources(self._path), merged(map(self._inputs_of, self._plugins)))
        plan_of(library, earlier)  # now, so that no tick waits for it
        return library

    def start(self) -> None:
        _log_warnings(self.library)
        threading.Thread(target=self._watch, name="watcher", daemon=True).start()

    def _watch(self) -> None:
        while True:
            time.sleep(LOOK_EVERY)
            if (state := self._state_now()) == self._state:
                continue
            # Loading fills the wait. If the files change meanwhile, they were half written: look again.
            at_rest = time.monotonic() + AT_REST_AFTER
            outcome = self._load()
            time.sleep(max(at_rest - time.monotonic(), 0))
            if self._state_now() == state:
                self._state = state
                self._publish(outcome)

    def _publish(self, outcome: Library | LibraryError) -> None:
        if isinstance(outcome, LibraryError):
            log.error("%s has errors, so the last good library stays:\n%s", self._path, outcome)
        else:
            log.info("reloaded %s", self._path)
            _log_warnings(outcome)
            self.library = outcome
        self.outcomes.put(outcome)

    def _load(self) -> Library | LibraryError:
        try:
            return self._prepared(self.library)
        except LibraryError as error:
            return error
        except Exception as error:
            log.exception("loading failed by a fault in brainhost")
            return LibraryError(
                [Diagnostic(Place(Source(str(self._path))), "error", f"a fault in brainhost: {error!r}")]
            )
