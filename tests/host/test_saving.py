"""A save reaches running games, however it is written."""

import os
import shutil
import time

import pytest

from tests.host.conftest import LIBRARY
from tests.hosting import wait_until

EDITED = LIBRARY.replace("0.5", "9.5")


def in_place(file):
    file.write_text(EDITED)


def by_rename(file):
    draft = file.with_name(".draft")
    draft.write_text(EDITED)
    draft.replace(file)


def keeping_a_backup(file):
    file.rename(file.with_name(file.name + "~"))
    file.write_text(EDITED)


def with_the_old_time(file):
    before = file.stat()
    file.write_text(EDITED)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def in_pieces(file):
    with file.open("w") as stream:
        for line in EDITED.splitlines(keepends=True):
            stream.write(line)
            stream.flush()
            time.sleep(0.005)


def by_swapping_the_folder(file):
    shutil.rmtree(file.parent)
    file.parent.mkdir()
    file.write_text(EDITED)


def next_notice(peer, code):
    def told():
        reply = peer.step()
        return any(notice["code"] == code for notice in reply.get("notices", ())) and reply

    return wait_until(told)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "brains").mkdir()
    (tmp_path / "brains" / "npc.yaml").write_text(LIBRARY)
    return tmp_path / "brains" / "npc.yaml"


@pytest.mark.parametrize("serves_folder", [False, True])
def test_every_way_of_saving_is_picked_up(serve, connect, file, serves_folder):
    peer = connect(serve(file.parent if serves_folder else file)).hello()
    assert peer.step(90)["names"] == ["eat"]
    for save in (in_place, by_rename, keeping_a_backup, with_the_old_time, in_pieces, by_swapping_the_folder):
        save(file)
        wait_until(lambda: peer.step()["names"] == ["work"])
        file.write_text(LIBRARY)
        wait_until(lambda: peer.step()["names"] == ["eat"])


def test_a_save_through_a_link_and_a_new_file_are_picked_up(serve, connect, file, tmp_path):
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked" / "npc.yaml").symlink_to(file)
    peer = connect(serve(tmp_path / "linked")).hello()
    peer.step(90)
    by_rename(file)
    assert next_notice(peer, "reloaded")["names"] == ["work"]
    (tmp_path / "linked" / "more").mkdir()
    (tmp_path / "linked" / "more" / "world.json").write_text('{"world": {"hour": "number"}}')
    assert next_notice(peer, "reloaded")["schema"]["world"] == {"hour": "number"}


def test_a_broken_save_keeps_the_last_good_library_and_tells_every_game(serve, connect, file):
    host = serve(file)
    first, second = connect(host).hello(), connect(host).hello()
    first.step(90)
    file.write_text(EDITED.replace("input: hunger", "input: hungr"))
    error = f"{file}:5:38: error: unknown name 'hungr'; did you mean 'hunger'?"
    for peer in (first, second):
        reply = next_notice(peer, "reload_failed")
        assert reply["notices"] == [{"level": "error", "code": "reload_failed", "message": error}]
        assert reply["stopped"]["run"] == [] and "notices" not in peer.step()
    assert error in host.log
    late = connect(host).hello().step(90)
    assert (late["names"], late["notices"][0]["message"]) == (["eat"], error)

    file.unlink()
    assert "cannot read this file" in next_notice(first, "reload_failed")["notices"][0]["message"]
    file.write_text(EDITED)
    assert next_notice(first, "reloaded")["names"] == ["work"]
    assert [notice["code"] for notice in second.step()["notices"]] == ["reloaded"]
