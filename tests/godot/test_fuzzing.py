"""The addon against a host that spoils its replies. BRAINHOST_EXAMPLES and BRAINHOST_SEED vary the run."""

import time

from tests.fuzzing.faults import EXAMPLES, FLOODS, FRAME_FLOODS
from tests.fuzzing.host import RECOVERED, FaultyHost, peak_megabytes
from tests.hosting import free_endpoint

GAME = """
    OS.low_processor_usage_mode_sleep_usec = 1000
    var ann := spawn("ann", "npc", {"hunger": 1.0})
    var herd := Brainhost.add_crowd("npc")
    herd.update(PackedInt64Array([1, 2]))
    kept.merge({"herd": herd, "live": 0, "names": {}})
    herd.started.connect(func(runs): for name in runs.name: kept.names[name] = true)
    brain("ann").started.connect(func(run): kept.live += int(run.role != "emit"))
    brain("ann").stopped.connect(func(_run): kept.live -= 1)
    Brainhost.ticked.connect(func(): Brainhost.explain(ann))
    tree.process_frame.connect(func(): Brainhost._session._retry_at = 0)  # or this would take minutes
    return ann
"""


def test_no_reply_is_a_script_error_hangs_or_takes_much_memory_and_the_game_recovers(play):
    game = play(nowhere := free_endpoint())
    ann, before = game.run(GAME), peak_megabytes(game.process.pid)
    deadline = time.monotonic() + 120 + EXAMPLES / 4
    with FaultyHost([1, 2, ann], FLOODS + FRAME_FLOODS) as host:
        game.run(f'Brainhost.endpoint = "{host.endpoint}"')
        while not game.run(f'take(events); take(notices); return kept.names.has("{RECOVERED}")'):
            assert time.monotonic() < deadline
            time.sleep(0.25)
        assert game.run(f'Brainhost.endpoint = "{nowhere}"; await frames(2); return kept.live') == 0
    assert peak_megabytes(game.process.pid) < before + 250
    assert "Unicode" not in game.output
