import subprocess

import pytest

from tests.hosting import BRAINHOST


def brainhost(*arguments):
    return subprocess.run([*BRAINHOST, *map(str, arguments)], capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("flags", "file"),
    [
        ([], "starter.yaml"),
        (["--example", "village"], "village.yaml"),
        (["--example", "skirmish"], "skirmish.yaml"),
    ],
)
def test_what_init_writes_passes_check_with_no_warning(tmp_path, flags, file):
    folder = tmp_path / "new [bold]" / "brains"
    assert f"wrote {folder / file}" in brainhost("init", folder, *flags).stdout
    assert [path.name for path in folder.iterdir()] == [file]
    checked = brainhost("check", folder)
    assert checked.returncode == 0
    assert "warning:" not in checked.stdout + checked.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["."], "starter.yaml exists already"),
        (["starter.yaml"], "is a file"),
        (["starter.yaml/below"], "cannot write"),
        (["new", "--example", "../village"], "choose from skirmish, starter, village"),
    ],
)
def test_a_refusal_is_one_line_and_touches_nothing(tmp_path, arguments, message):
    mine = tmp_path / "starter.yaml"
    mine.write_text("mine")
    result = brainhost("init", tmp_path / arguments[0], *arguments[1:])
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert message in line
    assert (list(tmp_path.iterdir()), mine.read_text()) == ([mine], "mine")
