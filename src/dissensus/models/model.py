"""A trained model, and its folder: safetensors, JSON and a card."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from dissensus.core.errors import DataError
from dissensus.core.focus import Passage
from dissensus.core.question import Question
from dissensus.files.progress import track
from dissensus.models.encoder import Encoded, Encoder, device
from dissensus.models.recipe import Recipe

FORMAT = 1
ABOUT, HEAD = "dissensus.json", "head.safetensors"


@dataclass(frozen=True)
class About:
    """What a model answers, and what it learned from."""

    question: Question
    fields: tuple[str, ...]
    positive: str | None
    recipe: Recipe
    focus_words: tuple[str, ...]  # what was in focus in training; empty if the model reads no focus
    trained_on: tuple[str, ...]  # a fingerprint of each training text


class Model(nn.Module):
    def __init__(self, encoder: Encoder, about: About) -> None:
        super().__init__()
        self.encoder, self.about = encoder, about
        self.head = nn.Linear(2 * encoder.width, len(about.question.options), device=device())
        nn.init.zeros_(self.head.weight)  # so that the first steps send no noise into the encoder
        nn.init.zeros_(self.head.bias)

    def forward(self, texts: Sequence[Encoded]) -> Tensor:
        logits: Tensor = self.head(torch.cat(self.encoder(texts), dim=1))
        return logits

    def encode(self, passages: Sequence[Passage]) -> list[Encoded]:
        return self.encoder.encode(
            passages if self.about.focus_words else [Passage(p.texts) for p in passages]
        )

    def probabilities(self, passages: Sequence[Passage]) -> NDArray[np.float64]:
        """A row for each passage, with a column for each option."""
        self.eval()
        width = len(self.about.question.options)
        return in_batches(
            passages, lambda some: self(self.encode(some)).cpu().double().softmax(1), width, "Predicting"
        )

    def save(self, folder: Path) -> None:
        self.encoder.save(folder)
        save_file(self.head.state_dict(), folder / HEAD)
        about = {"format": FORMAT, **asdict(self.about)}
        (folder / ABOUT).write_text(json.dumps(about, indent=1), encoding="utf-8")
        for weights in folder.glob("*.safetensors"):  # the library lets only their owner read them
            shutil.copymode(folder / ABOUT, weights)


def open_model(folder: str | Path) -> Model:
    folder = Path(folder)
    if not (folder / ABOUT).is_file():
        raise DataError(
            f"{folder} is not a model: it has no {ABOUT}. Name a folder that `dissensus train` wrote."
        )
    try:
        stored = json.loads((folder / ABOUT).read_bytes())
        if stored["format"] > FORMAT:
            raise DataError(f"{folder} has model format {stored['format']}, which needs a newer Dissensus.")
        about = About(
            Question(**stored["question"] | {"options": tuple(stored["question"]["options"])}),
            positive=stored["positive"],
            recipe=Recipe(**stored["recipe"]),
            **{name: tuple(stored[name]) for name in ("fields", "focus_words", "trained_on")},
        )
        model = Model(Encoder(folder), about)
        model.head.load_state_dict(load_file(folder / HEAD))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise DataError(
            f"The model in {folder} is damaged ({error!r}). Copy it anew, or train it again."
        ) from None
    return model


def fingerprint(passage: Passage) -> str:
    """The same for two texts that differ only in letter case and spacing."""
    letters = "\t".join("".join(text.casefold().split()) for text in passage.texts)
    return hashlib.blake2b(letters.encode(), digest_size=8).hexdigest()


def in_batches(
    passages: Sequence[Passage], run: Callable[[list[Passage]], Tensor], width: int, task: str
) -> NDArray[np.float64]:
    """Run each distinct passage once, in batches of similar length that do not depend on the given order."""
    distinct = sorted(set(passages), key=lambda p: (sum(map(len, p.texts)), p.texts, p.focus or ()))
    rows = np.empty((len(distinct), width))
    with torch.inference_mode():
        for start in track(range(0, len(distinct), 32), task):
            rows[start : start + 32] = run(distinct[start : start + 32]).cpu().numpy()
    place = {passage: row for row, passage in enumerate(distinct)}
    return rows[[place[passage] for passage in passages]]
