import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest
from hypothesis import settings

from dissensus.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    os.environ["DISSENSUS_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets."""
    if not os.environ.get("DISSENSUS_DATA"):
        pytest.skip("DISSENSUS_DATA is not set")
    return Path(os.environ["DISSENSUS_DATA"])


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture(scope="session")
def votes():
    """A long table from `11 12 2.`: a group for each item, a character for each annotator, `.` for no answer."""

    def votes(notation):
        rows = [
            (str(item), chr(ord("A") + who), None if label == "." else label)
            for item, group in enumerate(notation.split(), 1)
            for who, label in enumerate(group)
        ]
        return pl.DataFrame(rows, dict.fromkeys(["item", "annotator", "label"], pl.String), orient="row")

    return votes


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, caplog, monkeypatch):
    """Run the command line in this process. `err` holds the notes too."""

    def cli(*words):
        monkeypatch.setattr(sys, "argv", ["dissensus", *map(str, words)])
        caplog.clear()
        with pytest.raises(SystemExit) as exit:
            main()
        out, err = capsys.readouterr()
        return Run(exit.value.code, out, "\n".join([*caplog.messages, err]))

    return cli


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of a made-up encoder: two narrow layers, a window of 32 tokens, and a few words."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = "the rice wheat price rain is was very good bad farmers traders think tank hope that and * . ,"
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words.split()]
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    folder = tmp_path_factory.mktemp("home-of-someone") / "tiny"
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=34, **sizes)).save_pretrained(
        folder
    )
    BertTokenizer(vocab={word: place for place, word in enumerate(vocabulary)}).save_pretrained(folder)
    return folder
