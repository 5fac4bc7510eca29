"""The training loop."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.nn.functional import cross_entropy

from dissensus.core.errors import DataError
from dissensus.core.focus import Passage
from dissensus.core.question import Question
from dissensus.files.progress import track
from dissensus.models.encoder import Encoder, device
from dissensus.models.model import About, Model, fingerprint
from dissensus.models.recipe import Recipe

HEAD_RATE = 5e-4
WARM_UP = 0.1
SMOOTHING = 0.1  # without it, nearly every probability ends at 0 or 1


class Example(NamedTuple):
    passage: Passage
    shares: tuple[float, ...]  # the probability to learn for each option
    assumed: bool


def fit(
    examples: Sequence[Example],
    question: Question,
    fields: Sequence[str],
    positive: str | None,
    recipe: Recipe,
) -> Model:
    """Fine-tune an encoder and a linear head, with AdamW and a rate that rises and then falls to zero."""
    examples = sorted(examples, key=lambda e: (e.passage.texts, e.passage.focus or (), e.shares, e.assumed))
    sure = [row for row, example in enumerate(examples) if not example.assumed]
    assumed = [row for row, example in enumerate(examples) if example.assumed]
    drawn = min(len(assumed), math.ceil(recipe.assumed * len(sure)) or len(assumed))

    torch.manual_seed(recipe.seed)
    encoder = Encoder(recipe.encoder, recipe.layers)
    recipe = recipe.settled(encoder.width, encoder.net.config.num_hidden_layers, len(sure) + drawn)
    assert recipe.epochs and recipe.rate and recipe.frozen is not None
    encoder.freeze(recipe.frozen)
    words = {example.passage.focus_text.casefold() for example in examples} - {""} if recipe.mark else set()
    local = Path(recipe.encoder).is_dir()  # its path could name its owner
    about = About(
        question,
        tuple(fields),
        positive,
        replace(recipe, encoder=Path(recipe.encoder).resolve().name) if local else recipe,
        focus_words=tuple(sorted(words)),
        trained_on=tuple(sorted({fingerprint(example.passage) for example in examples})),
    )
    model = Model(encoder, about).train()
    texts = model.encode([example.passage for example in examples])
    smoothing = SMOOTHING if recipe.views == "consensus" else 0.0
    shares = torch.tensor([example.shares for example in examples], device=device())

    rng = random.Random(recipe.seed)
    lengths = [text.length for text in texts]
    epochs = (sure + rng.sample(assumed, drawn) for _ in range(recipe.epochs))
    batches = [batch for rows in epochs for batch in _batches(rows, lengths, recipe.batch, rng)]
    weights = [weight for weight in encoder.parameters() if weight.requires_grad]
    groups: list[dict[str, Any]] = [
        {"params": weights},
        {"params": list(model.head.parameters()), "lr": max(HEAD_RATE, recipe.rate)},
    ]
    optimizer = torch.optim.AdamW(groups, lr=recipe.rate, weight_decay=0.01, fused=True)
    steps, rising = len(batches), math.ceil(WARM_UP * len(batches))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / rising, (steps - step) / max(1, steps - rising))
    )
    for batch in track(batches, "Training"):
        logits = model([texts[row] for row in batch])
        loss = cross_entropy(logits, shares[batch], reduction="sum", label_smoothing=smoothing) / recipe.batch
        if not loss.isfinite():
            raise DataError(f"Training broke down at a rate of {recipe.rate:g}. Give a smaller --rate.")
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    return model.eval()


def _batches(rows: list[int], lengths: Sequence[int], size: int, rng: random.Random) -> Iterator[list[int]]:
    """Batches in random order, each of texts of similar length, so that little is spent on padding."""
    rows = sorted(rows, key=lambda row: lengths[row] * rng.uniform(0.9, 1.1))
    starts = list(range(0, len(rows), size))
    rng.shuffle(starts)
    return (rows[start : start + size] for start in starts)
