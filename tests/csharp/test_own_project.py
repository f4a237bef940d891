"""The core's sources in a game's own project, fetched as the manual says."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.csharp import toolchain
from tests.csharp.test_manual import first_block

# So that one worker alone fetches the SDK, and runs it for the first time.
pytestmark = pytest.mark.usefixtures("programs")

# The settings of `dotnet new console`, with none that needs the network.
PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>{framework}</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings>
    <Nullable>enable</Nullable>
    <LangVersion>12</LangVersion>
    <DefineConstants>{symbols}</DefineConstants>
    <UseAppHost>false</UseAppHost>
    <RestoreSources>.</RestoreSources>
  </PropertyGroup>
</Project>
"""

NPC = """
partial class Program
{
    static readonly Npc npc = new();
    const double gameSeconds = 0;
}

class Npc
{
    public System.Numerics.Vector3 Position => default;
    public void Begin(BrainRun run) { }
    public void End(BrainRun run) { }
}
"""

VISIT = """using var client = new BrainClient();
%s
client.Add("villager");
client.Add("tavern").Set("position", new System.Numerics.Vector3(3, 4, 0));
client.Step(0, timeoutSeconds: 60);
client.Step(1, timeoutSeconds: 60);
"""

SENDS_ENGINE_OBJECTS = """using var client = new Brainhost.BrainClient();
client.World.Set("foe", new EngineObject());
client.World.Bind("foe", () => new EngineObject());

class EngineObject
{
    public static implicit operator bool(EngineObject exists) => true;
}
"""

STARTS_A_MISSING_HOST = """var options = new Brainhost.BrainOptions { BrainPath = ".", HostCommand = args };
using var client = new Brainhost.BrainClient(options);
try { client.Step(0, timeoutSeconds: 60); }
catch (Brainhost.BrainhostException failure) { Console.WriteLine(failure.Message); }
"""


def build(folder, program, framework="net8.0", symbols=""):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**toolchain.BUILD_ENVIRONMENT, "PATH": path}
    subprocess.run(["sh", "-ec", first_block("csharp.md", "sh")], cwd=folder, env=environment, check=True)
    project = PROJECT.format(framework=framework, symbols=symbols)
    (folder / "Game.csproj").write_text(project, encoding="utf-8")
    (folder / "Program.cs").write_text(program, encoding="utf-8")
    command = [toolchain.dotnet(), "build", "--disable-build-servers", "-warnaserror", "--output", "out"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_the_manuals_examples_build_with_no_warning_and_its_task_is_carried_out(tmp_path, serve):
    start = first_block("csharp.md", "csharp")
    task = first_block("csharp.md", "csharp", after="## Tasks")
    using, _, start = start.partition("\n")
    result = build(tmp_path, f"{using}\nif (args.Length > 0) {{ {start} }} else {{ {VISIT % task} }}{NPC}")
    assert result.returncode == 0, result.stdout
    host = serve(first_block("csharp.md", "yaml"))
    environment = {**toolchain.ENVIRONMENT, "BRAINHOST_ENDPOINT": host.endpoint}
    command = [toolchain.dotnet(), tmp_path / "out" / "Game.dll"]
    assert subprocess.check_output(command, env=environment, text=True) == "walked at 80\nOne ale!\n"


def test_an_object_that_converts_to_bool_does_not_compile(tmp_path):
    output = build(tmp_path, SENDS_ENGINE_OBJECTS).stdout
    for line in (2, 3):
        assert f"Program.cs({line},1): error CS0619" in output
    assert "BrainEntity.Entity" in output


@pytest.fixture(scope="module")
def il2cpp_game(once, tmp_path_factory):
    """Only compiled with Unity's symbol: IL2CPP itself is not here."""

    def make():
        folder = tmp_path_factory.mktemp("il2cpp")
        result = build(folder, STARTS_A_MISSING_HOST, "netstandard2.1", "ENABLE_IL2CPP")
        assert result.returncode == 0, result.stdout
        return str(folder / "out" / "Game.dll")

    return Path(once("il2cpp", make))


@pytest.mark.usefixtures("launcher")
def test_an_il2cpp_build_is_told_to_run_the_host_itself(runtime, il2cpp_game, tmp_path):
    command = [*toolchain.launcher(runtime, il2cpp_game), str(tmp_path / "absent")]
    result = subprocess.run(command, env=toolchain.ENVIRONMENT, capture_output=True, text=True, timeout=120)
    assert "An IL2CPP build cannot start programs" in result.stdout
    assert "Install brainhost" not in result.stdout
