"""`brainhost loadtest`. The work is in `loadtesting`, which the other commands need not import."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from brainhost.cli import library_limits, token
from brainhost.cli.check import PluginFiles
from brainhost.cli.failure import Failure
from brainhost.limits import Limits


def _between(low: float, high: float) -> Callable[[float | None], float | None]:
    def check(value: float | None) -> float | None:
        if value is not None and not low <= value <= high:  # unlike click's own range, this refuses nan
            raise typer.BadParameter(f"it must be from {low:,} to {high:,}")
        return value

    return check


def _amount(metavar: str, low: float, high: float, text: str, panel: str = "Load") -> Any:
    return typer.Option(metavar=metavar, callback=_between(low, high), help=text, rich_help_panel=panel)


def loadtest(
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PATH]",
            help="A brain file, or a folder of them. Default: the current folder, or with --connect a guess.",
        ),
    ] = None,
    connect: Annotated[
        str | None, typer.Option(metavar="ENDPOINT", help="Test this running host, in place of starting one.")
    ] = None,
    token_file: token.File = None,
    plugins: PluginFiles = None,
    timeout: Annotated[
        float, _amount("SECONDS", 0.1, 3600, "Give up on a host that is silent this long.", "Options")
    ] = 10,
    agents: Annotated[int, _amount("N", 1, 10_000_000, "Agents in each game.")] = 1000,
    games: Annotated[int, _amount("N", 1, 4096, "Games at once, each on its own connection.")] = 1,
    rate: Annotated[float, _amount("HZ", 0.1, 10_000, "Ticks a second in each game.")] = 30,
    seconds: Annotated[
        float | None,
        _amount("SECONDS", 0.1, 604_800, "How long to play. Default: 10, or 4 for each size in a search."),
    ] = None,
    churn: Annotated[
        float, _amount("SHARE", 0, 100, "The share of the agents that is replaced each second.")
    ] = 0.01,
    counts: Annotated[
        list[str] | None,
        typer.Option(
            "--count",
            metavar="KIND=N",
            help="Have just this many of a kind. It may be repeated.",
            rich_help_panel="Load",
        ),
    ] = None,
    seed: Annotated[int, _amount("N", 0, 2**32 - 1, "For another world of the same size.")] = 0,
    find_limit: Annotated[
        bool,
        typer.Option(
            "--find-limit", help="Search for the most agents that hold the rate.", rich_help_panel="Report"
        ),
    ] = False,
    max_p99: Annotated[
        float | None,
        _amount("MS", 0.001, 3_600_000, "Exit with 1 if p99 is above this many milliseconds.", "Report"),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON in place of the table.", rich_help_panel="Report")
    ] = False,
    html: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            writable=True,
            help="Also write a page with plots.",
            rich_help_panel="Report",
        ),
    ] = None,
    max_library_size: library_limits.Size = Limits.library_size,
    max_nesting: library_limits.Nesting = Limits.nesting,
    max_lattice_points: library_limits.LatticePoints = Limits.lattice_points,
) -> None:
    """Play a library in a made-up world of any size, and measure how the host keeps up."""
    from brainhost.cli.loadtesting import Order, carry_out

    if token_file and connect is None:
        raise Failure("--token-file is for a running host, so it needs --connect")
    carry_out(
        Order(
            path=path,
            connect=connect,
            token=token.read_token(token_file),
            plugins=plugins or [],
            limits=library_limits.limits_of(max_library_size, max_nesting, max_lattice_points),
            timeout=timeout,
            agents=agents,
            games=games,
            rate=rate,
            seconds=seconds or (4 if find_limit else 10),
            churn=churn,
            counts=counts or [],
            seed=seed,
            find_limit=find_limit,
            max_p99_ms=max_p99,
            as_json=as_json,
            html=html,
        )
    )
