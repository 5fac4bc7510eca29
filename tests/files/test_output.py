import pytest

from dissensus import DataError
from dissensus.files.output import new_file, new_folder


def put(path, text, folder=False, then=None):
    with (new_folder if folder else new_file)(path) as draft:
        (draft / "a.txt" if folder else draft).write_text(text)
        if then:
            raise then


def content(path):
    return (path / "a.txt" if path.is_dir() else path).read_text()


@pytest.mark.parametrize("folder", [False, True])
def test_our_own_output_is_replaced(tmp_path, folder):
    put(tmp_path / "deep" / "out", "old", folder)
    put(tmp_path / "deep" / "out", "new", folder)
    assert content(tmp_path / "deep" / "out") == "new"
    assert [path.name for path in (tmp_path / "deep").iterdir()] == ["out"]


@pytest.mark.parametrize("folder", [False, True])
def test_an_interrupted_run_leaves_the_old_output_whole(tmp_path, folder):
    put(tmp_path / "out", "old", folder)
    with pytest.raises(KeyboardInterrupt):
        put(tmp_path / "out", "new", folder, then=KeyboardInterrupt)
    assert content(tmp_path / "out") == "old"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("folder", [False, True])
def test_an_output_that_was_edited_since_is_left_alone(tmp_path, folder):
    put(tmp_path / "out", "old", folder)
    (tmp_path / "out" / "a.txt" if folder else tmp_path / "out").write_text("checked")
    with pytest.raises(DataError, match="not as Dissensus wrote"):
        put(tmp_path / "out", "new", folder)
    assert content(tmp_path / "out") == "checked"


def test_what_the_user_wrote_is_left_alone(tmp_path, write):
    put(tmp_path / "out", "old", folder=True)
    notes = write("out/notes.txt", "mine")
    for path, folder in ((tmp_path / "out", True), (notes, False), (notes, True), (tmp_path / "out", False)):
        with pytest.raises(DataError):
            put(path, "new", folder)
    assert notes.read_text() == "mine"


def test_a_place_that_cannot_be_written_is_named(write):
    with pytest.raises(DataError, match="cannot be written"):
        put(write("file", "x") / "out", "new")
