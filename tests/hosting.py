"""A real `brainhost serve` process for tests."""

import subprocess
import sys
import time
from pathlib import Path

BRAINHOST = [sys.executable, "-m", "brainhost"]


def wait_until(condition, seconds=20):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(0.01)
    return value


class Host:
    """Serves `library` on a free loopback port. After `kill`, `start` takes the same port again."""

    def __init__(self, library, *flags, log_path):
        self.library = Path(library)
        self.flags = flags
        self.log_path = log_path
        self.endpoint = "tcp://127.0.0.1:*"
        self.start()

    def start(self):
        command = [*BRAINHOST, "serve", str(self.library), "--bind", self.endpoint, *self.flags]
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        line = self.process.stdout.readline()
        assert line.startswith("listening on "), self.log
        self.endpoint = line.split()[-1]

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def edit(self, old, new):
        text = self.library.read_text(encoding="utf-8")
        assert old in text
        self.library.write_text(text.replace(old, new), encoding="utf-8")

    @property
    def log(self):
        return self.log_path.read_text(encoding="utf-8")
