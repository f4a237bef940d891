"""`--inspect [PORT]`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from brainhost.cli.failure import Failure
from brainhost.host.session import Tapper
from brainhost.host.watcher import Watcher

_FLAG = "--inspect"
_USUAL_PORT = 5571
_NOT_GIVEN = -1


class Command(TyperCommand):
    """Typer has no option whose value may be left out, so a bare `--inspect` is given an empty one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        filled = [
            f"{_FLAG}=" if word == _FLAG and not following.isdecimal() else word
            for word, following in zip(args[:end], [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, filled + args[end:])


def _read_port(text: str) -> int:
    if text and not (text.isdecimal() and len(text) <= 5 and int(text) < 2**16):
        raise typer.BadParameter(f"{text!r} is not a port from 0 to 65535")
    return int(text) if text else _NOT_GIVEN


Port = Annotated[
    int | None,
    typer.Option(
        _FLAG,
        parser=_read_port,
        metavar="[PORT]",
        help=f"Serve the inspector to a browser on this machine. Default: port {_USUAL_PORT}, or a free one.",
    ),
]


@contextmanager
def tappers(port: int | None, watcher: Watcher) -> Iterator[list[Tapper]]:
    if port is not None:
        raise Failure("--inspect is not built yet")
    yield []
