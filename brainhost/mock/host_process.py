"""A `brainhost serve` of the mock engine's own, on a free loopback port."""

import os
import subprocess
import sys
import tempfile
import threading
from collections import deque
from pathlib import Path
from typing import IO, Self

_GREETING = "listening on "


class HostEnded(Exception):
    """The host's process is gone. The message ends with the last line of its log."""


def _discard(output: IO[str]) -> None:
    with output:
        deque(output, maxlen=0)


class HostProcess:
    def __init__(self, library: Path, *flags: str) -> None:
        self._command = [sys.executable, "-m", "brainhost", "serve", str(library), *flags]
        self._command += ["--bind", "tcp://127.0.0.1:*", "--exit-with", str(os.getpid())]

    def __enter__(self) -> Self:
        # On the terminal the log would tear the live view, and in a pipe it would fill up and block the host.
        self._log = tempfile.TemporaryFile("a+b")
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._log,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # Ctrl-C is for its owner, who may have a last question
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same, on Windows
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        )
        output = self._process.stdout
        assert output is not None
        try:
            # A plugin may print, before the greeting and after it.
            if not (line := next((line for line in output if line.startswith(_GREETING)), "")):
                raise HostEnded(f"the host did not start: {self._last_words()}")
        except BaseException:
            output.close()
            self.__exit__()
            raise
        threading.Thread(target=_discard, args=[output], daemon=True).start()
        self.endpoint: str = line.removeprefix(_GREETING).strip()
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()  # It holds nothing that needs saving, and this also ends one that hangs.
        self._process.wait()
        self._log.close()

    def check(self) -> None:
        if (status := self._process.poll()) is not None:
            raise HostEnded(f"the host ended with status {status}: {self._last_words()}")

    @property
    def log(self) -> str:
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def _last_words(self) -> str:
        lines = self.log.strip().splitlines()
        return lines[-1] if lines else "its log is empty"
