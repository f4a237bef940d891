"""Libraries as people really save them."""

import json
import os

import pytest
from ruamel.yaml import YAML

import brainhost
from brainhost.expressions.allowance import Allowance
from brainhost.library.diagnostics import Diagnostics, Source
from brainhost.library.document import DocumentReader

CLEAN = """\
kinds:
  npc: {hunger: [0, 1000], fed: bool}
brains:
  npc:
    decisions:
      eat:
        when: fed == false
        considerations: [{input: hunger, invert: true}]
"""
SNAPSHOT = {
    "tick": 1,
    "time": 0,
    "tables": [{"kind": "npc", "ids": [1], "fields": {"hunger": [250], "fed": [0]}}],
}


def first_choice(path):
    reply = brainhost.Game(path).step(SNAPSHOT)
    return reply["names"], reply["started"]["score"].tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \t\n").rstrip(),
        "%YAML 1.2\n---\n" + CLEAN + "...\n",
        CLEAN.replace("brains:", "---\nformat: 1\nbrains:"),
        CLEAN.replace("true", "True").replace("false", "False").replace("1000", "1e3"),
        CLEAN.replace("fed == false", "|\n          fed  # not yet\n          == false"),
        CLEAN.replace("fed", "class"),
        CLEAN.replace("fed", "on"),
        CLEAN.replace("fed", "größe"),
        CLEAN.replace(
            "[{input: hunger, invert: true}]", "[{<<: &base {input: fed, invert: true}, input: hunger}]"
        ),
        json.dumps(YAML(typ="safe").load(CLEAN), indent="\t"),
        json.dumps(YAML(typ="safe").load(CLEAN), separators=(",", ":")),
    ],
)
def test_a_file_gives_the_clean_files_result(tmp_path, text):
    path = tmp_path / "cérebro do dragão.yaml"
    path.write_bytes(text.encode())
    assert first_choice(path) == (["eat"], [0.75])


@pytest.mark.parametrize(("encoding", "place"), [("utf-16", "1:1"), ("cp1252", "9:6")])
def test_another_encoding_is_named_as_the_cause(tmp_path, encoding, place):
    path = tmp_path / "brain.yaml"
    path.write_text(CLEAN + "# café", encoding=encoding)
    with pytest.raises(brainhost.LibraryError, match=f"brain.yaml:{place}: error: this file is not UTF-8"):
        brainhost.load(path)


def test_a_folder_merges_its_brain_files_and_skips_the_rest(tmp_path):
    kinds, brains = CLEAN.split("brains:")
    files = {"b/deep/kinds.yml": kinds, "a.YAML": "brains:" + brains, "empty.yaml": "# later", "c.json": "{}"}
    junk = ["a.test.yaml", ".a.yaml", ".git/x.json", "a.yaml~", "#a.yaml#", "a.yaml.bak", "notes.txt"]
    for name, text in (files | dict.fromkeys(junk, "}{")).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    assert first_choice(tmp_path) == (["eat"], [0.75])

    (tmp_path / "z.yaml").write_text("\n" + kinds)
    with pytest.raises(
        brainhost.LibraryError, match=r"z.yaml:3:3: .*twice in 'kinds'; the first is at .*kinds.yml:2:3"
    ):
        brainhost.load(tmp_path)


def test_nothing_to_read(tmp_path):
    with pytest.raises(brainhost.LibraryError, match="this folder has no brain files"):
        brainhost.load(tmp_path)
    with pytest.raises(brainhost.LibraryError, match="cannot read this file: No such file"):
        brainhost.load(tmp_path / "gone.yaml")


def test_scalars_mean_what_they_do_to_another_reader_of_yaml_1_2():
    text = "[on, no, y, True, FALSE, ~, null, 1e3, -.5, 5., +3, 010, 0o17, 0x1F, -.inf, 1:30, '7', 1.2.3]"
    (ours,) = DocumentReader(Diagnostics(), Allowance(brainhost.Limits())).read(Source("scalars", text))
    assert [item.value for item in ours.items] == YAML(typ="safe", pure=True).load(text)


def test_json_as_programs_write_it(tmp_path):
    (tmp_path / "brain.json").write_text(
        "\t" + json.dumps(YAML(typ="safe").load(CLEAN.replace("eat", "eat 🍎")))
    )
    assert first_choice(tmp_path) == (["eat 🍎"], [0.75])


def test_a_pipe_is_refused_rather_than_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.yaml")
    with pytest.raises(brainhost.LibraryError, match="not a regular file"):
        brainhost.load(tmp_path)
