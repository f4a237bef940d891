"""Plugin files, as the commands run them."""

from pathlib import Path

import pytest

from tests.commands import brainhost
from tests.manual.pages import ROOT, first_block

BRAIN = "kinds: {npc: {x: number}}\nbrains: {npc: {decisions: {a: {weight: mood}}}}"
CASE = "name: a\nsteps: [{set: {npc: {1: {x: 2}}}, score: {1: 6}}]"
PLUGIN = "import brainhost\n\n@brainhost.input\ndef mood(agent):  # café\n    return agent.x * 3\n"


@pytest.fixture(autouse=True)
def library(in_new_folder):
    Path("npc.yaml").write_text(BRAIN)
    Path("npc.test.yaml").write_text(CASE)


@pytest.mark.parametrize(
    "content",
    [
        PLUGIN.encode(),
        PLUGIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLUGIN.replace("    ", "\t").rstrip().encode(),
        f"# coding: cp1252\n{PLUGIN}".encode("cp1252"),
        f"import numbers_of_mine\n{PLUGIN.replace('3', 'numbers_of_mine.THREE')}".encode(),
        f"{PLUGIN}if __name__ == '__main__':\n    raise SystemExit\nalias = mood\n".encode(),
        f"from __future__ import annotations\nimport dataclasses\n{PLUGIN}"
        "@dataclasses.dataclass\nclass Model:\n    size: int\n".encode(),
    ],
    ids=["plain", "BOM and CRLF", "tabs", "coding line", "neighbour", "main guard", "dataclass"],
)
def test_a_plugin_as_people_save_it(content):
    plugin = Path("my code", "mood-v2.py")
    plugin.parent.mkdir()
    plugin.write_bytes(content)
    plugin.with_name("numbers_of_mine.py").write_bytes("THREE = 3\r\n".encode("utf-8-sig"))
    assert brainhost("test", ".", "--plugin", plugin, "--plugin", plugin).output == "1 of 1 case passed\n"


@pytest.mark.parametrize(
    ("content", "place", "message"),
    [
        (PLUGIN.replace("):", ")"), "p.py:4:1", "SyntaxError: expected ':'"),
        (f"{PLUGIN}def train():\n    import json; json.loads('')\ntrain()", "p.py:7:5", "JSONDecodeError"),
        (f"{PLUGIN}import sys; sys.exit(2)", "p.py:6:1", "SystemExit"),
        (f"import broken\n{PLUGIN}", "broken.py:2:1", "NameError"),
        (PLUGIN.replace("(agent)", "(x)"), "p.py:3:1", "read a field as agent.x"),
        (PLUGIN.replace("(agent)", "()"), "p.py:3:1", "must take agent, target or world"),
        (PLUGIN.replace("def", "async def"), "p.py:3:1", "a tick cannot wait"),
        (PLUGIN.replace("mood", "target"), "p.py:3:1", "'target' cannot be the name"),
        (PLUGIN.replace("input", "input((0, 1))"), "p.py:3:1", "a range is given by name"),
        (PLUGIN.replace("input", "input(range=(1, 1))"), "p.py:3:1", "two different numbers"),
        (PLUGIN.replace("@brainhost.input", ""), "p.py:1:1", "no function marked"),
        (PLUGIN.replace("\n", "\r\n").replace("* 3", "* * 3").encode("utf-8-sig"), "p.py:5:5", "SyntaxError"),
        (PLUGIN.encode("utf-16"), "p.py:1:1", "save this plugin as UTF-8"),
        (None, "p.py:1:1", "cannot read this plugin"),
    ],
    ids=lambda value: "" if len(str(value)) > 40 else None,
)
def test_a_broken_plugin_is_an_error_at_its_line(content, place, message):
    if content:
        Path("p.py").write_bytes(content if isinstance(content, bytes) else content.encode())
    Path("broken.py").write_text("\nunknown\n")
    result = brainhost("check", ".", "--plugin", "p.py")
    assert result.status == 1
    assert f"{place}: error: " in result.output and message in result.output


def test_two_plugins_may_not_share_a_name():
    for name in ("a.py", "b.py"):
        Path(name).write_text(PLUGIN, encoding="utf-8")
    output = brainhost("check", ".", "--plugin", "a.py", "--plugin", "b.py").output
    assert "b.py:1:1: error: a.py has an input 'mood' too" in output


@pytest.mark.parametrize("command", ["check", "test", "plot"])
def test_code_runs_only_when_the_command_names_it(command):
    Path("mood.py").write_text(f"open('ran', 'w').close()\n{PLUGIN}", encoding="utf-8")
    assert "unknown name 'mood'" in brainhost(command, ".").output
    assert not Path("ran").exists()
    assert brainhost(command, ".", "--plugin", "mood.py").status == 0
    assert Path("ran").exists()


def test_a_forgotten_plugin_is_suggested():
    assert "--plugin" in brainhost("check", ".").output


def test_the_manuals_plugin_and_brain_play(play):
    page = ROOT / "docs" / "python-inputs.md"
    Path("threat.py").write_text(first_block(page, "python"))
    game = play(first_block(page, "yml"), "threat.py")
    orcs = {7: {"position": [3, 0], "power": 8}, 8: {"position": [0, 4], "power": 8, "tags": ["armed"]}}
    assert game.step({"scout": {1: {"position": [0, 0]}}, "orc": orcs}) == {1: ["flee@8"]}
    assert game.reply["started"]["score"].tolist() == [pytest.approx(0.32)]
