"""Python inputs: the mark that makes one, and the running of the files that hold them."""

import inspect
import math
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import TypeVar, overload

from brainhost.expressions.checker import RESERVED
from brainhost.expressions.python_inputs import PythonInput
from brainhost.library.diagnostics import Diagnostic, LibraryError, Place, Source

PARAMETERS = ("agent", "target", "world")
_MARK = "_brainhost_input"

F = TypeVar("F", bound=Callable[..., object])
Plugin = str | os.PathLike[str] | Callable[..., object]


@overload
def input(function: F, /) -> F: ...
@overload
def input(*, range: Sequence[float] | None = None) -> Callable[[F], F]: ...
def input(function: F | None = None, /, *, range: Sequence[float] | None = None) -> F | Callable[[F], F]:
    """Makes a function an input of its own name. It takes any of `agent`, `target` and `world`, as columns.

    With a `range`, considerations need not give one.
    """
    if range is not None and not (
        len(range) == 2 and range[0] != range[1] and all(map(math.isfinite, range))
    ):
        raise ValueError(
            f"an input's range is two different numbers, as in range=(0, 1), but this is {range!r}"
        )

    def mark(function: F) -> F:
        if not callable(function):
            raise TypeError("brainhost.input marks a function; a range is given by name, as in range=(0, 1)")
        name, parameters = function.__name__, inspect.signature(function).parameters
        if not name.isidentifier() or name in RESERVED:
            raise ValueError(f"'{name}' cannot be the name of an input")
        if inspect.iscoroutinefunction(function):
            raise TypeError(f"input '{name}' is async, but a tick cannot wait; do slow work on a thread")
        for parameter in parameters.values():
            if parameter.name not in PARAMETERS and parameter.default is parameter.empty:
                raise TypeError(
                    f"input '{name}' takes '{parameter.name}', but its parameters are among agent, target and"
                    f" world; read a field as agent.{parameter.name}"
                )
        span = None if range is None else (float(range[0]), float(range[1]))
        setattr(
            function,
            _MARK,
            PythonInput(name, function, tuple(p for p in parameters if p in PARAMETERS), span),
        )
        return function

    return mark if function is None else mark(function)


def inputs_of(plugins: Iterable[Plugin]) -> list[PythonInput]:
    if isinstance(plugins, str | os.PathLike) or callable(plugins):
        raise TypeError("'plugins' is a list of files and functions")
    return merged(run_plugin(Path(each)) if not callable(each) else [_input_of(each)] for each in plugins)


def merged(groups: Iterable[Iterable[PythonInput]]) -> list[PythonInput]:
    by_name: dict[str, PythonInput] = {}
    for group in groups:
        for each in group:
            if by_name.setdefault(each.name, each) is not each:
                source = Source(inspect.getsourcefile(each.function) or each.name)
                raise _error(Place(source), f"another plugin has an input '{each.name}' too; rename one")
    return list(by_name.values())


def _input_of(function: Callable[..., object]) -> PythonInput:
    found = inspect.getattr_static(function, _MARK, None)
    if not isinstance(found, PythonInput):
        raise TypeError(f"{function!r} is not marked with @brainhost.input")
    return found


def _error(place: Place, message: str) -> LibraryError:
    return LibraryError([Diagnostic(place, "error", message)])


def run_plugin(path: Path) -> list[PythonInput]:
    """Runs the file afresh, as a module that can import its neighbours."""
    try:
        code = path.read_bytes()
    except OSError as error:
        raise _error(Place(Source(str(path))), f"cannot read this plugin: {error.strerror}") from None
    module = ModuleType(f"brainhost_plugin_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        # Not by import: cached bytecode can miss a second save within the same second.
        exec(compile(code, str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise _error(
            _place_of(error, path, code), f"this plugin raised {type(error).__name__}: {error}"
        ) from error
    marks = (inspect.getattr_static(value, _MARK, None) for value in vars(module).values() if callable(value))
    found = list(dict.fromkeys(mark for mark in marks if isinstance(mark, PythonInput)))
    if not found:
        raise _error(Place(Source(str(path))), "this plugin has no function marked @brainhost.input")
    return found


def _place_of(error: BaseException, path: Path, code: bytes) -> Place:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines = [error.lineno]
    source = Source(str(path), code.decode("utf-8-sig", errors="replace"))
    line = min((lines[-1] if lines else None) or 1, len(source.line_starts))
    return Place(source, source.line_starts[line - 1])
