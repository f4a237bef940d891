import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.hosting import Host

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def serve(tmp_path):
    """`serve(library, *flags)` starts a host on a path, or on the text of a brain file."""
    hosts = []

    def start(library, *flags):
        if not isinstance(library, Path):
            text, library = library, tmp_path / f"brain{len(hosts)}.yaml"
            library.write_text(text, encoding="utf-8")
        hosts.append(Host(library, *flags, log_path=tmp_path / f"host{len(hosts)}.log"))
        return hosts[-1]

    yield start
    for host in hosts:
        host.kill()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("BRAINHOST_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"BRAINHOST_NO_SKIPS is set, and this test was skipped: {report.longrepr[-1]}"
    return report
