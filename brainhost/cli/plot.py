"""`brainhost plot`."""

from pathlib import Path
from typing import Annotated

import typer

from brainhost.cli.check import LibraryPath, PluginFiles, counted, require_existing
from brainhost.cli.failure import Failure
from brainhost.cli.output import write_output
from brainhost.library.diagnostics import LibraryError
from brainhost.library.files import find_files, read_source
from brainhost.library.loader import load
from brainhost.plot.charts import charts_of
from brainhost.plot.curves import draw_curves
from brainhost.plot.written import Written


def plot(
    path: LibraryPath,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The SVG file to write. Default: NAME.plot.svg, in this folder."),
    ] = None,
    plugins: PluginFiles = None,
) -> None:
    """Draw a library's curves and considerations to an SVG file."""
    require_existing(path)
    name = path.resolve().name if path.is_dir() else path.stem
    out = out or Path(f"{name}.plot.svg")
    if out.suffix.lower() != ".svg":
        raise Failure(f"plot writes SVG, so --out needs a name that ends in .svg, not {out}")
    try:
        library = load(path, plugins=plugins or ())
    except LibraryError as error:
        print(error)
        raise Failure(f"{path} has {counted(len(error.errors), 'error')}, so nothing was drawn") from None
    sections = charts_of(library, Written(map(read_source, find_files(path))))
    if not sections:
        raise Failure(f"{path} has no curve and no consideration to draw")
    write_output(out, draw_curves(name, sections))
    print(f"wrote {out}: {counted(sum(map(len, sections.values())), 'chart')}")
