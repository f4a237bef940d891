"""A `brainhost serve` of the mock engine's own, on a free loopback port."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Self

_GREETING = "listening on "


class HostEnded(Exception):
    """The host's process is gone. The message ends with the last line of its log."""


class HostProcess:
    def __init__(self, library: Path) -> None:
        self._command = [sys.executable, "-m", "brainhost", "serve", str(library)]
        self._command += ["--bind", "tcp://127.0.0.1:*", "--exit-with", str(os.getpid())]

    def __enter__(self) -> Self:
        # On the terminal the log would tear the live view, and in a pipe it would fill up and block the host.
        self._log = tempfile.TemporaryFile("a+b")
        self._process = subprocess.Popen(
            self._command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=self._log, text=True
        )
        try:
            assert self._process.stdout is not None
            line = self._process.stdout.readline()
            if not line.startswith(_GREETING):
                raise HostEnded(f"the host did not start: {self._last_words()}")
        except BaseException:
            self.__exit__()
            raise
        self.endpoint: str = line.removeprefix(_GREETING).strip()
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()  # It holds nothing that needs saving, and this also ends one that hangs.
        self._process.communicate()
        self._log.close()

    def check(self) -> None:
        if (status := self._process.poll()) is not None:
            raise HostEnded(f"the host ended with status {status}: {self._last_words()}")

    def _last_words(self) -> str:
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else "its log is empty"
