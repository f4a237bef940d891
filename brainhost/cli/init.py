"""`brainhost init`: writes a library to start from."""

from pathlib import Path
from typing import Annotated

import typer

from brainhost.cli.failure import Failure
from brainhost.examples import copy_example, example_names


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write. It is made if need be.")],
    example: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of: {', '.join(example_names())}.")
    ] = "starter",
) -> None:
    """Write a commented starter library. It never overwrites a file."""
    if example not in example_names():
        raise Failure(f"there is no example named {example!r}; choose from {', '.join(example_names())}")
    try:
        if folder.exists() and not folder.is_dir():
            raise Failure(f"{folder} is a file, but a library needs a folder")
        written = copy_example(example, folder)
    except FileExistsError as error:
        raise Failure(
            f"{error.filename} exists already, and was left as it is; choose another folder"
        ) from None
    except OSError as error:
        raise Failure(f"cannot write {error.filename or folder}: {error.strerror}") from None
    for path in written:
        typer.echo(f"wrote {path}")
    argument = f'"{folder}"' if " " in str(folder) else folder
    typer.echo(f"serve it with: brainhost serve {argument}")
