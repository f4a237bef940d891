"""Carries out `brainhost loadtest`: finds the library and the host, runs the test, and reports."""

import json
import sys
import tempfile
from contextlib import ExitStack, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path

import typer

from brainhost.cli import library_limits
from brainhost.cli.check import counted, require_existing
from brainhost.cli.failure import Failure
from brainhost.cli.output import write_output
from brainhost.library.diagnostics import LibraryError, printable
from brainhost.library.loader import load as load_library
from brainhost.limits import Limits
from brainhost.loadtest.link import HostTrouble, TooLarge
from brainhost.loadtest.load import MOST_AGENTS, MOST_TICKS, Load
from brainhost.loadtest.progress import Progress
from brainhost.loadtest.report import wording
from brainhost.loadtest.report.figures import figures_of, trial_figures
from brainhost.loadtest.report.page import page
from brainhost.loadtest.report.table import table
from brainhost.loadtest.search import Search, find_limit
from brainhost.loadtest.target import Target, meet_host
from brainhost.loadtest.trial import Trial, run_trial
from brainhost.loadtest.world.blueprint import Blueprint
from brainhost.loadtest.world.survey import Survey
from brainhost.mock.host_process import HostEnded, HostProcess
from brainhost.spelling import suggest

_INTERRUPTED = 130


@dataclass(frozen=True, kw_only=True)
class Order:
    path: Path | None
    connect: str | None
    token: str | None = field(repr=False)
    plugins: list[Path]
    limits: Limits
    timeout: float
    agents: int
    games: int
    rate: float
    seconds: float
    churn: float
    counts: list[str]
    seed: int
    find_limit: bool
    max_p99_ms: float | None
    as_json: bool
    html: Path | None


def carry_out(order: Order) -> None:
    _check(order)
    blueprint = None if order.connect is not None and order.path is None else _survey(order)
    with ExitStack() as stack:
        host = None
        try:
            if (endpoint := order.connect) is None:
                flags = [f"--plugin={plugin}" for plugin in order.plugins]
                flags += library_limits.as_flags(order.limits)
                host = stack.enter_context(HostProcess((order.path or Path()).absolute(), *flags))
                endpoint = host.endpoint
            _test(order, endpoint, meet_host(endpoint, order.token, order.timeout, blueprint))
        except (HostEnded, HostTrouble) as trouble:
            raise Failure(printable(_explained(trouble, host))) from None


def _check(order: Order) -> None:
    if order.games * order.rate * order.seconds > MOST_TICKS:
        raise Failure(f"a test may have {MOST_TICKS:,} ticks in all; lower --seconds, --rate or --games")
    if order.plugins and order.connect is not None and order.path is None:
        raise Failure("--plugin helps to read the library, so with --connect it needs the library's PATH")
    if order.html:
        try:  # now, and not after an hour's test
            order.html.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=order.html.parent).close()
        except OSError as error:
            raise Failure(f"cannot write {order.html}: {error.strerror}") from None


def _survey(order: Order) -> Blueprint:
    require_existing(path := order.path or Path())
    try:
        with redirect_stdout(sys.stderr):  # a plugin may print
            return Survey(load_library(path, plugins=order.plugins, limits=order.limits)).blueprint()
    except LibraryError as error:
        if order.path is None:
            advice = "give the PATH of one, or --connect ENDPOINT"
            raise Failure(
                f"the current folder is no sound library; {advice}\n{error.errors[0].headline}"
            ) from None
        typer.echo(error, err=True)
        raise Failure(f"{path} has {counted(len(error.errors), 'error')}") from None


def _given_counts(written: list[str], blueprint: Blueprint) -> dict[str, int]:
    counts = {}
    for text in written:
        kind, _, count = text.rpartition("=")
        if not (kind and count.isdecimal() and len(count) < 10):
            raise Failure(
                f"--count takes a kind and a whole number up to {MOST_AGENTS:,}, as in wolf=20, not {text!r}"
            )
        if kind not in blueprint.kinds:
            raise Failure(
                f"--count names {kind!r}, and the library has no such kind{suggest(kind, blueprint.kinds)}"
            )
        counts[kind] = int(count)
    if all(kind in counts for kind in blueprint.agent_kinds):
        raise Failure(
            "--count leaves no kind with a brain for --agents; give that number with --agents instead"
        )
    return counts


def _load(order: Order, endpoint: str, blueprint: Blueprint) -> Load:
    given = _given_counts(order.counts, blueprint)
    if (order.agents + sum(given.values())) * order.games > MOST_AGENTS:
        raise Failure(f"--agents and --count may come to {MOST_AGENTS:,} in all games together")
    return Load(
        endpoint=endpoint,
        token=order.token,
        blueprint=blueprint,
        agents=order.agents,
        given_counts=given,
        games=order.games,
        rate=order.rate,
        seconds=order.seconds,
        churn=order.churn,
        seed=order.seed,
        timeout=order.timeout,
        max_p99=order.max_p99_ms and order.max_p99_ms / 1000,
    )


def _test(order: Order, endpoint: str, target: Target) -> None:
    load, progress = _load(order, endpoint, target.blueprint), Progress(sys.stderr)

    def run(load: Load) -> Trial:
        trial = run_trial(load, target.most_entities, progress)
        if order.find_limit and not trial.is_interrupted:
            progress.say(printable(f"  {wording.outcome(trial_figures(trial))}"))
        return trial

    search = find_limit(load, run) if order.find_limit else None
    trials = search.trials if search else [run(load)]
    measured = [trial for trial in trials if len(trial.samples)]
    best, last = search and search.best, trials[-1]
    if measured:
        _report(order, best or measured[-1], target, search)
    if last.is_interrupted:
        if not measured:
            progress.say("interrupted before any tick was measured")
        raise typer.Exit(_INTERRUPTED)
    if last.trouble and not (best and isinstance(last.trouble, TooLarge)):
        raise last.trouble
    if search and not best:
        raise Failure("the load does not hold with even one agent")
    if not search and load.max_p99 and (p99 := last.latency(99)) > load.max_p99:
        raise Failure(f"p99 is {1000 * p99:.3f} ms, and --max-p99 is {order.max_p99_ms:g}")


def _report(order: Order, trial: Trial, target: Target, search: Search | None) -> None:
    figures = figures_of(trial, target.name, search)
    print(json.dumps(figures, indent=2) if order.as_json else table(figures), flush=True)
    if order.html:
        subject = str(order.path or order.connect or Path.cwd().name)
        write_output(order.html, page(figures, trial, subject))


def _explained(trouble: Exception, own_host: HostProcess | None) -> str:
    if isinstance(trouble, TooLarge):
        return f"{trouble} of `brainhost serve`" + (", and test that host with --connect" if own_host else "")
    try:
        if own_host:
            own_host.check()
    except HostEnded as ended:
        return str(ended)
    return str(trouble)
