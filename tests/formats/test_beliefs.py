import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from dissensus import DataError, load
from dissensus.core.focus import passages_of
from dissensus.core.labels import labels_of
from dissensus.files.tables import read_table
from dissensus.formats import beliefs


def test_the_training_files(shared):
    data = load("beliefs")
    labels = labels_of(data, data.question("belief")).frame
    assert (data.counted.height, data.counted["annotator"].count()) == (3_051, 0)
    assert sorted(labels.group_by("source", "label").len().rows()) == [
        ("assumed", "no", 1_440),
        ("reviewer", "no", 684),
        ("reviewer", "yes", 360),
    ]


def test_the_focus_is_the_occurrence_that_the_crowd_saw(shared):
    data = load("beliefs")
    passages = dict(zip(data.items["item"], passages_of(data.items, ["text"]), strict=True))
    checked = 0
    for path in (shared / "beliefs/training_set/known_triggers").iterdir():
        for item, marked in read_table(path).frame.select("uuid", "marked_sentence").rows():
            (text,), (_, start, end) = passages[item]
            if marked.count("<mark>") == 1 and marked.replace("<mark>", "").replace("</mark>", "") == text:
                assert f"{text[:start]}<mark>{text[start:end]}</mark>{text[end:]}" == marked
                checked += 1
    assert checked > 950


def test_triggerless_test_rows_give_nothing_away(shared):
    items = load("beliefs:test").items
    assert (items.height, items["focus"].count(), items["trigger"].count()) == (593, 400, 400)


def test_a_download_is_checked_against_its_hash_and_kept(write, tmp_path, monkeypatch):
    name = "test_set/unknown_triggers/rows.tsv"
    served = write(
        f"site/{name}", "uuid\tsentence\tparagraph\tquality_controlled\nu1\tRice grows.\tRice grows.\tn\n"
    )
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.delenv("DISSENSUS_DATA", raising=False)
        monkeypatch.setenv("DISSENSUS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(beliefs, "_ADDRESS", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(beliefs, "_SHA256", {name: "0" * 64})
        with pytest.raises(DataError, match="could not be downloaded"):
            load("beliefs:test")
        monkeypatch.setattr(beliefs, "_SHA256", {name: hashlib.sha256(served.read_bytes()).hexdigest()})
        load("beliefs:test")
        server.shutdown()
    assert load("beliefs:test").items["text"].to_list() == ["Rice grows."]


def test_the_pinned_hashes_are_those_of_the_published_files(shared):
    for name, digest in beliefs._SHA256.items():
        assert hashlib.sha256((shared / "beliefs" / name).read_bytes()).hexdigest() == digest
