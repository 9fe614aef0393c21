"""A folder of output appears whole or not at all, and costs nothing that was there before."""

import errno
import os
from pathlib import Path

import pytest

from fmie.outputs.publish import check_space, output_folder, unused_folder
from fmie.outputs.sweep_folder import checked_folder
from fmie.support.errors import InputError
from fmie.support.files import whole_file


def publish(path, text="new", overwrite=False):
    with output_folder(path, overwrite) as staging:
        (staging / "numbers.txt").write_text(text)


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def refuse_before_the_work(path, overwrite, message):
    with pytest.raises(InputError, match=message), output_folder(path, overwrite):
        pytest.fail("the work was started")


@pytest.fixture
def earlier(tmp_path):
    publish(tmp_path / "out", "old")
    return tmp_path / "out"


def test_nothing_shows_until_the_end(tmp_path):
    target = tmp_path / "a" / "b"
    with output_folder(target) as staging:
        (staging / "numbers.txt").write_text("1")
        assert not target.exists()
    assert sorted(contents(tmp_path / "a")) == ["b", "b/fmie.json", "b/numbers.txt"]


def test_a_result_is_replaced_only_when_asked(earlier):
    refuse_before_the_work(earlier, False, "already holds a result.*--overwrite")
    (earlier / ".DS_Store").touch()
    publish(earlier, overwrite=True)
    assert (earlier / "numbers.txt").read_text() == "new"
    assert list(earlier.parent.iterdir()) == [earlier]


def test_overwriting_never_deletes_what_fmie_did_not_write(earlier, tmp_path, monkeypatch):
    (earlier / "analysis.R").touch()
    (tmp_path / "file").touch()
    before = contents(tmp_path)
    refuse_before_the_work(earlier, True, r"also holds 'analysis\.R'")
    refuse_before_the_work(tmp_path, True, "is not a result")
    refuse_before_the_work(tmp_path / "file", True, "is a file")
    refuse_before_the_work(tmp_path / "file" / "inside", True, "Cannot write")
    assert contents(tmp_path) == before
    (earlier / "analysis.R").unlink()
    monkeypatch.chdir(earlier)
    refuse_before_the_work(".", True, "the current folder")


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), InputError)],
)
@pytest.mark.parametrize("place", ["out", "empty", "new/parents/too"])
def test_a_failure_leaves_everything_as_it_was(earlier, tmp_path, place, fault, raised):
    (tmp_path / "empty").mkdir()
    before = contents(tmp_path)
    with pytest.raises(raised), output_folder(tmp_path / place, overwrite=True) as staging:
        (staging / "numbers.txt").write_text("half")
        raise fault
    assert contents(tmp_path) == before


@pytest.mark.parametrize("place", ["out", "empty"])
@pytest.mark.parametrize("renames_done", [0, 1])
def test_an_interruption_between_renames_is_undone(earlier, tmp_path, monkeypatch, place, renames_done):
    (tmp_path / "empty").mkdir()
    before, rename, calls = contents(tmp_path), Path.rename, iter(range(99))

    def interrupted_once(path, target):
        if next(calls) == renames_done:
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        publish(tmp_path / place, overwrite=True)
    assert contents(tmp_path) == before


def test_the_current_folder_is_filled_in_place_if_empty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    publish(".")
    assert sorted(path.name for path in Path().iterdir()) == ["fmie.json", "numbers.txt"]


@pytest.mark.parametrize("place", ["empty", "new"])
def test_what_a_killed_command_left_never_blocks_the_retry(tmp_path, place):
    (tmp_path / "empty").mkdir()
    target = tmp_path / place
    killed = output_folder(target)
    (killed.__enter__() / "numbers.txt").write_text("half")
    assert checked_folder(target) == target
    publish(target, "first")
    killed_drawing = whole_file(target / "animation.gif")
    killed_drawing.__enter__()
    publish(target, "second", overwrite=True)
    assert (target / "numbers.txt").read_text() == "second"


def test_two_runs_into_one_place_both_keep_their_results(tmp_path):
    with pytest.raises(InputError, match="out-2 instead"), output_folder(tmp_path / "out") as staging:
        (staging / "numbers.txt").write_text("slow")
        publish(tmp_path / "out", "quick")
    assert [(tmp_path / name / "numbers.txt").read_text() for name in ("out", "out-2")] == ["quick", "slow"]


def test_default_names_never_collide_or_leave_their_parent(earlier, tmp_path):
    assert unused_folder("out", tmp_path).name == "out-2"
    with output_folder(tmp_path / "out-2"):
        assert unused_folder("out", tmp_path).name == "out-3"
    assert unused_folder("../my study", tmp_path) == tmp_path / "my-study"


@pytest.mark.skipif(not hasattr(os, "geteuid"), reason="needs POSIX permissions")
def test_a_read_only_place_is_found_before_the_work(tmp_path, monkeypatch):
    def denied(path, *args, **kwargs):
        raise PermissionError(errno.EACCES, "Permission denied", str(path))

    tmp_path.chmod(0o500)
    if os.geteuid() == 0:  # Root may write anywhere.
        monkeypatch.setattr(os, "mkdir", denied)
    refuse_before_the_work(tmp_path / "out", False, "Cannot write .*out: Permission denied")


def test_a_result_larger_than_the_disk_is_refused(tmp_path):
    check_space(tmp_path, 1)
    with pytest.raises(InputError, match="MB free"):
        check_space(tmp_path, 10**20)
