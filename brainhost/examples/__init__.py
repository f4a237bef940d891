"""The shipped libraries, one folder each."""

from collections.abc import Mapping
from importlib import resources
from pathlib import Path


def example_names() -> list[str]:
    folders = (entry.name for entry in resources.files(__name__).iterdir() if entry.is_dir())
    return sorted(filter(example_files, folders))


def example_files(name: str) -> dict[str, bytes]:
    """By file name: the brain files, then their tests, then their plugins."""
    folder = resources.files(__name__) / name
    files = [file for file in folder.iterdir() if file.name.endswith((".yaml", ".py"))]
    files.sort(key=lambda file: (file.name.endswith(".py"), file.name.endswith(".test.yaml"), file.name))
    return {file.name: file.read_bytes() for file in files}


def copy_example(name: str, folder: Path) -> list[Path]:
    return write_new_files(example_files(name), folder)


def write_new_files(files: Mapping[str, bytes], folder: Path) -> list[Path]:
    """Return the files written. If one exists already, raise FileExistsError before writing any."""
    contents = {folder / name: content for name, content in files.items()}
    for path in contents:
        if path.exists():
            raise FileExistsError(None, "it exists already", str(path))
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        with path.open("xb") as file:
            file.write(content)
    return list(contents)
