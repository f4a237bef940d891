"""Runs the `brainhost` command in this process, which is many times faster than starting one."""

import contextlib
import io
from dataclasses import dataclass
from unittest import mock

from brainhost.cli import main


@dataclass
class Result:
    status: int
    output: str


def brainhost(*arguments):
    output = io.StringIO()
    with mock.patch("sys.argv", ["brainhost", *map(str, arguments)]), contextlib.redirect_stdout(output):
        try:
            main()
        except SystemExit as end:
            if isinstance(end.code, str):
                return Result(1, f"{output.getvalue()}{end.code}\n")
            return Result(end.code or 0, output.getvalue())
