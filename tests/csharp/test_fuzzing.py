"""The client against a host that spoils its replies. BRAINHOST_EXAMPLES and BRAINHOST_SEED vary the run."""

import subprocess
import threading

from tests.csharp.toolchain import ENVIRONMENT
from tests.fuzzing.faults import EXAMPLES, FLOODS, FRAME_FLOODS
from tests.fuzzing.host import RECOVERED, FaultyHost, peak_megabytes


def test_no_reply_throws_hangs_or_takes_much_memory_and_the_client_recovers(launcher):
    with FaultyHost([1, 2, 3], FLOODS + FRAME_FLOODS) as host:
        command = [*launcher("Brainhost.Tests"), "Sufferer.Play", host.endpoint, RECOVERED]
        pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
        with subprocess.Popen(command, env=ENVIRONMENT, text=True, **pipes) as game:
            (watchdog := threading.Timer(120 + EXAMPLES / 10, game.kill)).start()
            said = game.stdout.readline()
            watchdog.cancel()
            assert said.strip() == RECOVERED
            assert peak_megabytes(game.pid) < 350
