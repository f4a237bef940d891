"""The client against a host that spoils its replies. BRAINHOST_EXAMPLES and BRAINHOST_SEED vary the run."""

import logging
import time
import tracemalloc

from brainhost import Client
from brainhost.client import session
from tests.fuzzing.faults import EXAMPLES, FLOODS, MEGABYTE
from tests.fuzzing.host import RECOVERED, FaultyHost


def test_no_reply_raises_or_takes_much_memory_and_the_client_recovers(monkeypatch, caplog, request):
    monkeypatch.setattr(session, "_FIRST_BACKOFF", 0)
    caplog.set_level(logging.CRITICAL, "brainhost.client")
    live, names, deadline = set(), set(), time.monotonic() + 120 + EXAMPLES / 4
    request.addfinalizer(tracemalloc.stop)
    tracemalloc.start()
    with FaultyHost([1, 2, 3], FLOODS) as host, Client(host.endpoint) as client:
        while RECOVERED not in names:
            assert time.monotonic() < deadline
            client.set_entities("npc", [1, 2, 3], hunger=deadline - time.monotonic())
            client.explain(1)
            changes = client.tick(0)
            for run in changes.stopped:
                live.remove(run)
            for run in changes.started:
                kinds = tuple(map(type, (run.agent, run.target, run.name, run.role, run.leaf, run.args)))
                assert kinds == (int, int, str, str, bool, dict) and isinstance(run.score, int | float)
                names.add(run.name)
                live |= {run} if run.active else set()
                run.done()
            assert all(isinstance(notice.message, str) for notice in changes.notices)
            assert all(isinstance(each["pairs"], list) for each in changes.explanations.values())
            assert client.schema.keys() == {"world", "kinds"}
            time.sleep(0.0005)
        assert set(client.close().stopped) == live
    assert tracemalloc.get_traced_memory()[1] < 100 * MEGABYTE
