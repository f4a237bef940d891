import re
import shlex

import pytest

from brainhost.examples import example_names
from tests.commands import brainhost


@pytest.mark.parametrize("example", example_names())
def test_what_init_writes_passes_check_and_names_its_schema(tmp_path, example):
    folder = tmp_path / "new [bold]" / "brains"
    output = brainhost("init", folder, "--example", example).output
    assert set(re.findall(r"wrote (.*)", output)) == set(map(str, folder.iterdir()))
    checked = brainhost("check", folder, *(f"--plugin={file}" for file in folder.glob("*.py")))
    assert checked.status == 0
    assert "warning:" not in checked.output
    text = (folder / f"{example}.yaml").read_text(encoding="utf-8")
    schema = folder / re.match(r"# yaml-language-server: \$schema=(.*)", text)[1]
    assert schema.read_text() == brainhost("schema").output


def test_the_starter_is_the_default_and_passes_its_tests(tmp_path):
    assert "test it with: brainhost test" in brainhost("init", tmp_path).output
    assert "$schema" not in (tmp_path / "starter.test.yaml").read_text()
    assert brainhost("test", tmp_path).output == "2 of 2 cases passed\n"


def test_the_command_that_init_suggests_names_the_plugin(tmp_path):
    output = brainhost("init", tmp_path / "Zoë's $brains", "--example", "learned").output
    command = re.search("test it with: brainhost (.*)", output)[1]
    assert brainhost(*shlex.split(command)).output == "3 of 3 cases passed\n"


def test_an_unknown_example_lists_the_examples(tmp_path, capsys):
    assert brainhost("init", tmp_path / "new", "--example", "../village").status == 2
    assert set(example_names()) <= set(re.findall(r"\w+", capsys.readouterr().err))
    assert not (tmp_path / "new").exists()


def test_a_schema_that_is_there_stays(tmp_path):
    schema = tmp_path / ".brainhost.schema.json"
    schema.write_text("{}")
    assert brainhost("init", tmp_path).status == 0
    assert schema.read_text() == "{}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["."], "starter.yaml exists already"),
        (["starter.yaml"], "is a file"),
        (["starter.yaml/below"], "cannot write"),
    ],
)
def test_a_refusal_is_one_line_and_touches_nothing(tmp_path, arguments, message):
    mine = tmp_path / "starter.yaml"
    mine.write_text("mine")
    result = brainhost("init", tmp_path / arguments[0], *arguments[1:])
    assert result.status == 1
    (line,) = result.output.splitlines()
    assert message in line
    assert (list(tmp_path.iterdir()), mine.read_text()) == ([mine], "mine")
