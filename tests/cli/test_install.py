from importlib.resources import files
from pathlib import Path

import pytest

from tests.commands import brainhost

ENGINES = Path(str(files("brainhost.engines")))
AUTOLOAD = 'Brainhost="*res://addons/brainhost/brainhost.gd"'
PLUGIN = '"res://addons/brainhost/plugin.cfg"'
BUSY_PROJECT = """\
; A comment with a lone " and [autoload]
config_version=5

[application]

config/name="Café"
config/description="Lines that only look like settings: \\"
[autoload]
Brainhost=1
"

[autoload]

Music="*res://music.gd"

[editor_plugins]

enabled=PackedStringArray("res://addons/odd (name)/plugin.cfg")

[input]

jump={
"deadzone": 0.5,
"events": [Object(InputEventKey,"keycode":32)
]
}
"""


def install(engine, project):
    return brainhost("install", engine, project)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def install_godot(folder, settings):
    (folder / "project.godot").write_bytes(settings.encode())
    result = install("godot", folder)
    assert result.status == 0, result.output
    return (folder / "project.godot").read_bytes().decode()


def test_a_bare_godot_project_gets_the_addon_its_autoload_and_its_plugin(tmp_path):
    settings = install_godot(tmp_path, "config_version=5")
    assert settings == (
        f"config_version=5\n\n[autoload]\n\n{AUTOLOAD}\n\n[editor_plugins]\n\nenabled=PackedStringArray({PLUGIN})\n"
    )
    installed = contents(tmp_path / "addons/brainhost")
    assert installed == contents(ENGINES / "godot/addons/brainhost")
    assert {Path("plugin.cfg"), Path("brainhost.gd.uid"), Path("internal/zmtp.gd")} <= set(installed)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_all_else_in_project_godot_stays_byte_for_byte(tmp_path, newline):
    expected = BUSY_PROJECT.replace("Music=", f"{AUTOLOAD}\nMusic=").replace('.cfg")', f'.cfg", {PLUGIN})')
    assert install_godot(tmp_path, BUSY_PROJECT.replace("\n", newline)) == expected.replace("\n", newline)


def test_an_empty_list_of_plugins_is_filled(tmp_path):
    settings = install_godot(tmp_path, "[editor_plugins]\n\nenabled=PackedStringArray()\n")
    assert f"enabled=PackedStringArray({PLUGIN})\n" in settings


def test_installing_again_mends_the_addon_and_touches_nothing_else(tmp_path):
    (tmp_path / "addons/other").mkdir(parents=True)
    (tmp_path / "addons/other/other.gd").write_text("extends Node")
    install_godot(tmp_path, BUSY_PROJECT)
    first = contents(tmp_path)
    addon = tmp_path / "addons/brainhost"
    (addon / "old").mkdir()
    (addon / "old/leftover.gd").write_text("class_name BrainRun")
    (addon / "brain_run.gd").write_text("an older version")

    assert install("godot", tmp_path / "project.godot").status == 0
    assert contents(tmp_path) == first
    assert not (addon / "old").exists()


def test_an_autoload_that_the_editor_rewrote_as_a_uid_is_recognised(tmp_path):
    settings = install_godot(tmp_path, BUSY_PROJECT)
    uid = (tmp_path / "addons/brainhost/brainhost.gd.uid").read_text().strip()
    assert install_godot(tmp_path, settings.replace(AUTOLOAD, f'Brainhost="*{uid}"')) == settings


def test_unity_gets_the_package(tmp_path):
    (tmp_path / "Assets").mkdir()
    for _ in range(2):
        result = install("unity", tmp_path)
        assert result.status == 0, result.output
    installed = contents(tmp_path / "Packages/com.brainhost.client")
    assert installed == contents(ENGINES / "csharp/unity/com.brainhost.client")
    assert Path("package.json") in installed


@pytest.mark.parametrize(
    ("engine", "present", "complaint"),
    [
        ("godot", {}, "it has no project.godot"),
        ("unity", {"project.godot": ""}, "it has no Assets folder"),
        ("godot", {"project.godot": "config_version=4\n"}, "needs Godot 4.3"),
        ("godot", {"project.godot": '[autoload]\nBrainhost="*res://a.gd"'}, "godot:2: another autoload"),
        ("godot", {"project.godot": "[editor_plugins]\n\nenabled=3"}, "godot:3: the enabled plugins"),
        ("godot", {"project.godot": "", "addons": "a file"}, "cannot install into"),
    ],
)
def test_a_project_that_will_not_do_is_one_line_and_is_left_alone(tmp_path, engine, present, complaint):
    for name, text in present.items():
        (tmp_path / name).write_text(text)
    before = contents(tmp_path)
    result = install(engine, tmp_path)
    assert result.status == 1
    assert complaint in result.output
    assert len(result.output.splitlines()) == 1
    assert contents(tmp_path) == before


def test_a_missing_folder_is_named(tmp_path):
    result = install("godot", tmp_path / "nowhere")
    assert result.status == 1
    assert "nowhere does not exist" in result.output


def test_a_linked_addon_is_not_emptied(tmp_path):
    (tmp_path / "project.godot").write_text("")
    (tmp_path / "fork").mkdir()
    (tmp_path / "fork/mine.gd").write_text("extends Node")
    (tmp_path / "addons").mkdir()
    (tmp_path / "addons/brainhost").symlink_to(tmp_path / "fork")
    assert "is a link" in install("godot", tmp_path).output
    assert list(contents(tmp_path / "fork")) == [Path("mine.gd")]
