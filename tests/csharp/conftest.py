import shutil
import subprocess
from pathlib import Path

import pytest

from tests.csharp import toolchain
from tests.csharp.puppet import Puppet
from tests.csharp.scripted_host import ScriptedHost


@pytest.fixture(scope="session", params=toolchain.RUNTIMES)
def runtime(request):
    return request.param


@pytest.fixture(scope="session")
def programs(once):
    """The folder of the built test programs."""
    project = toolchain.CLIENT / "tests" / "Program" / "Brainhost.Tests.csproj"
    try:
        return Path(once("csharp", lambda: str(toolchain.build(project))))
    except toolchain.MissingToolError as error:
        pytest.skip(f"THE C# CLIENT IS NOT TESTED: {error}")


@pytest.fixture(scope="session")
def launcher(runtime, programs, once):
    """`launcher(name)` is the command that runs that program on this runtime."""
    try:
        if runtime == "mono":
            once("mono", toolchain.mono)
    except toolchain.MissingToolError as error:
        pytest.skip(f"THE C# CLIENT IS NOT TESTED ON {runtime.upper()}: {error}")
    # Once, since it writes a file that other workers' programs read.
    return lambda name: once(
        f"{runtime}-{name}", lambda: toolchain.launcher(runtime, programs / f"{name}.dll")
    )


@pytest.fixture
def check(launcher):
    """`check("Class.Method", *arguments)` runs a check that is written in C#, and returns what it printed."""

    def run(*arguments):
        command = [*launcher("Brainhost.Tests"), *map(str, arguments)]
        result = subprocess.run(
            command, env=toolchain.ENVIRONMENT, capture_output=True, text=True, timeout=120
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.fixture
def game(launcher):
    with Puppet(launcher("Brainhost.Tests")) as puppet:
        yield puppet


@pytest.fixture
def script():
    with ScriptedHost() as host:
        yield host


@pytest.fixture
def village(tmp_path):
    """An editable copy of village.yaml, at a path that needs quoting."""
    return Path(shutil.copy(Path(__file__).with_name("village.yaml"), tmp_path / "my village's brain.yaml"))
