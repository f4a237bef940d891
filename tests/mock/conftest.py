from contextlib import ExitStack

import pytest

from brainhost.client import Client
from brainhost.examples import copy_example
from brainhost.mock.engine import Engine
from brainhost.mock.scenarios import SCENARIOS
from tests.hosting import Host
from tests.mock.story import Story


@pytest.fixture
def play(serve, tmp_path_factory):
    """`play(name, (old, new), ...)` gives a host on an edited copy of an example, and an engine on it."""
    with ExitStack() as clients:

        def start(name, *edits, **options):
            path = copy_example(name, tmp_path_factory.mktemp(name))[0]
            text = path.read_text(encoding="utf-8")
            for old, new in edits:
                assert old in text
                text = text.replace(old, new)
            path.write_text(text, encoding="utf-8")
            host = serve(path, **options)
            return host, Engine(SCENARIOS[name](), clients.enter_context(Client(host.endpoint)))

        yield start


@pytest.fixture(scope="session")
def record(tmp_path_factory):
    """`record(name, ticks)` plays an example as it ships, for several tests to read."""

    def run(name, ticks, **options):
        folder = tmp_path_factory.mktemp(name)
        host = Host(copy_example(name, folder)[0], log_path=folder / "host.log", forked=True)
        try:
            with Client(host.endpoint) as client:
                return Story(Engine(SCENARIOS[name](), client), ticks, **options)
        finally:
            host.kill()

    return run
