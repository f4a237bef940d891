from contextlib import ExitStack

import pytest

from brainhost.client import Client
from brainhost.examples import copy_example
from brainhost.mock.engine import Engine
from brainhost.mock.scenarios import SCENARIOS


@pytest.fixture
def play(serve, tmp_path_factory):
    """`play(name, (old, new), ...)` gives a host on an edited copy of an example, and an engine on it."""
    with ExitStack() as clients:

        def start(name, *edits, **options):
            (path,) = copy_example(name, tmp_path_factory.mktemp(name))
            text = path.read_text(encoding="utf-8")
            for old, new in edits:
                assert old in text
                text = text.replace(old, new)
            path.write_text(text, encoding="utf-8")
            host = serve(path, **options)
            return host, Engine(SCENARIOS[name](), clients.enter_context(Client(host.endpoint)))

        yield start
