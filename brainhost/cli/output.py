"""Writes the file that a command was asked for."""

from pathlib import Path

from brainhost.cli.failure import Failure


def write_output(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}") from None
