"""`serve --inspect`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from brainhost.cli.failure import Failure
from brainhost.host.session import Tapper
from brainhost.host.watcher import Watcher

Port = Annotated[int | None, typer.Option("--inspect", hidden=True)]


@contextmanager
def tappers(port: int | None, watcher: Watcher) -> Iterator[list[Tapper]]:
    if port is not None:
        raise Failure("--inspect is not built yet")
    yield []
