"""A short run of `python -m tests.faults.sanitized`."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.faults.sanitized import ROOT, runtime_of

FUZZING = ["tests/faults/test_extremes.py", "tests/faults/test_damaged_messages.py"]


@pytest.mark.skipif("BRAINHOST_SANITIZED" in os.environ, reason="this is that run")
def test_the_kernel_under_asan_and_ubsan():
    if sys.platform != "linux" or not shutil.which("gcc") or not runtime_of("address"):
        pytest.skip("it needs Linux, and gcc with its sanitizers")
    command = [sys.executable, "-m", "tests.faults.sanitized", "address", "-q", *FUZZING]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    run = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=1500)
    assert run.returncode == 0, run.stdout[-3000:] + run.stderr[:6000]
