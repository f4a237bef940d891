"""The shipped libraries, one folder each."""

from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path


def example_names() -> list[str]:
    folders = (entry for entry in resources.files(__name__).iterdir() if entry.is_dir())
    return sorted(folder.name for folder in folders if _brain_files(folder))


def copy_example(name: str, folder: Path) -> list[Path]:
    """Return the files written. If one exists already, raise FileExistsError before writing any."""
    sources = {folder / source.name: source for source in _brain_files(resources.files(__name__) / name)}
    for path in sources:
        if path.exists():
            raise FileExistsError(None, "it exists already", str(path))
    folder.mkdir(parents=True, exist_ok=True)
    for path, source in sources.items():
        with path.open("xb") as copy:
            copy.write(source.read_bytes())
    return list(sources)


def _brain_files(folder: Traversable) -> list[Traversable]:
    return sorted(
        (file for file in folder.iterdir() if file.name.endswith(".yaml")), key=lambda file: file.name
    )
