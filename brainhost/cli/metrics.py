"""`serve --metrics`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from brainhost.cli.failure import Failure
from brainhost.host.session import Tapper

Port = Annotated[int | None, typer.Option("--metrics", hidden=True)]


@contextmanager
def tappers(port: int | None) -> Iterator[list[Tapper]]:
    if port is not None:
        raise Failure("--metrics is not built yet")
    yield []
