"""`brainhost init`: writes a library to start from."""

from pathlib import Path
from typing import Annotated

import typer

from brainhost.cases.files import is_test_file
from brainhost.cli.failure import Failure
from brainhost.examples import example_files, example_names, write_new_files
from brainhost.schema.file import schema_text

# Hidden, or the library would read it as a brain file.
SCHEMA_FILE = ".brainhost.schema.json"
_SCHEMA_LINE = f"# yaml-language-server: $schema=./{SCHEMA_FILE}\n".encode()


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write. It is made if need be.")],
    example: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of: {', '.join(example_names())}.")
    ] = "starter",
) -> None:
    """Write a commented starter library, and a schema for editors. It never overwrites a file."""
    if example not in example_names():
        raise Failure(f"there is no example named {example!r}; choose from {', '.join(example_names())}")
    try:
        if folder.exists() and not folder.is_dir():
            raise Failure(f"{folder} is a file, but a library needs a folder")
        written = write_new_files(_files_for(example, folder), folder)
    except FileExistsError as error:
        raise Failure(
            f"{error.filename} exists already, and was left as it is; choose another folder"
        ) from None
    except OSError as error:
        raise Failure(f"cannot write {error.filename or folder}: {error.strerror}") from None
    for path in written:
        typer.echo(f"wrote {path}")
    plugins = [f"--plugin {_quoted(path)}" for path in written if path.suffix == ".py"]
    arguments = " ".join([_quoted(folder), *plugins])
    if any(is_test_file(path.name) for path in written):
        typer.echo(f"test it with: brainhost test {arguments}")
    typer.echo(f"serve it with: brainhost serve {arguments}")


def _quoted(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)


def _files_for(example: str, folder: Path) -> dict[str, bytes]:
    files = {
        name: content if is_test_file(name) or name.endswith(".py") else _SCHEMA_LINE + content
        for name, content in example_files(example).items()
    }
    if not (folder / SCHEMA_FILE).exists():
        files[SCHEMA_FILE] = schema_text().encode()
    return files
