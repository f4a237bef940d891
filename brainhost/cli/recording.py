"""`serve --record`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from brainhost.cli.failure import Failure
from brainhost.host.session import Tapper

Folder = Annotated[Path | None, typer.Option("--record", hidden=True)]


@contextmanager
def tappers(folder: Path | None) -> Iterator[list[Tapper]]:
    if folder is not None:
        raise Failure("--record is not built yet")
    yield []
