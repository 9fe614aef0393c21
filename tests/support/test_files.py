"""A file appears whole or not at all."""

import os
import stat
from pathlib import Path

import pytest

from fmie.support.errors import InputError
from fmie.support.files import user_path, whole_file


def test_the_file_appears_only_at_the_end_and_nothing_else_stays(tmp_path):
    target = tmp_path / "new" / "folder" / "table.csv"
    with whole_file(target) as draft:
        draft.write_text("whole")
        assert (draft.parent, draft.suffix) == (target.parent, ".csv")
        assert not target.exists()
    assert target.read_text() == "whole"
    assert list(target.parent.iterdir()) == [target]


def test_an_earlier_file_is_replaced_only_when_asked(tmp_path):
    target = tmp_path / "a.txt"
    target.write_text("old")
    with pytest.raises(InputError, match="exists"), whole_file(target):
        pytest.fail("the refusal must come before the work")
    with whole_file(target, overwrite=True) as draft:
        draft.write_text("new")
    assert target.read_text() == "new"


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    target = tmp_path / "a.txt"
    with pytest.raises(InputError, match="exists"), whole_file(target):
        target.write_text("theirs")
    assert target.read_text() == "theirs"


@pytest.mark.parametrize(
    ("error", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), InputError)],
)
def test_a_failure_leaves_the_earlier_file_and_no_draft(tmp_path, error, raised):
    target = tmp_path / "a.txt"
    target.write_text("old")
    with pytest.raises(raised), whole_file(target, overwrite=True) as draft:
        draft.write_text("half")
        raise error
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize("name", ["folder", "file/inside.txt", "n" * 300, "nul\0.txt", "lone\ud800.txt"])
def test_a_place_that_cannot_be_written_is_refused_before_the_work(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError), whole_file(tmp_path / name, overwrite=True):
        pytest.fail("the refusal must come before the work")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "folder"]


@pytest.mark.parametrize("name", ["n" * 250 + ".txt", "猫" * 80 + ".txt"])
def test_a_long_name_leaves_room_for_its_draft(tmp_path, name):
    with whole_file(tmp_path / name) as draft:
        draft.write_text("whole")
    assert (tmp_path / name).read_text() == "whole"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX rights")
def test_a_new_file_has_the_usual_rights_and_a_private_one_stays_private(tmp_path):
    (tmp_path / "usual").touch()
    with whole_file(tmp_path / "new"):
        pass
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode
    (tmp_path / "new").chmod(0o600)
    with whole_file(tmp_path / "new", overwrite=True):
        pass
    assert stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o600


def test_a_tilde_is_the_home_folder_unless_it_starts_a_name():
    assert user_path("~/a.csv") == Path.home() / "a.csv"
    assert user_path("~draft.csv") == Path("~draft.csv")


@pytest.mark.parametrize("path", [None, 3, b"a.csv"])
def test_what_is_not_a_path_is_refused(path):
    with pytest.raises(InputError, match="A path must be"):
        user_path(path)
