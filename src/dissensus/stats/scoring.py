"""A model's scores against labels and single answers, with percentile bootstrap intervals.

Every score is a function of sums over items, so a resample is only a vector of weights.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dissensus.core.results import Figure

RESAMPLES = 2000
Floats = NDArray[np.float64]
Score = Callable[[Floats], Floats]


def label_scores(
    truth: Floats, predicted: NDArray[np.intp], groups: NDArray[np.intp], positive: int | None, seed: int
) -> dict[str, Figure]:
    """Accuracy and macro-F1; and precision, recall and F1 of the positive label, if there is one.
    `truth` counts, for each item, its true labels by option. Items of one group are drawn together."""
    said = np.eye(truth.shape[1])[predicted]
    # For each item and option: hits, predictions and true labels.
    counts = np.stack([truth * said, said * truth.sum(1, keepdims=True), truth], axis=1)

    def f1(sums: Floats) -> Floats:
        return 2 * sums[:, 0] / (sums[:, 1] + sums[:, 2])

    scores: dict[str, Score] = {
        "accuracy": lambda sums: sums[:, 0].sum(1) / sums[:, 2].sum(1),
        "macro_f1": lambda sums: np.nansum(f1(sums), axis=1) / np.isfinite(f1(sums)).sum(1),
    }
    if positive is not None:
        scores["precision"] = lambda sums: sums[:, 0, positive] / sums[:, 1, positive]
        scores["recall"] = lambda sums: sums[:, 0, positive] / sums[:, 2, positive]
        scores["f1"] = lambda sums: f1(sums)[:, positive]
    reasons = {
        "precision": "the model gave no item the positive label",
        "recall": "no item has the positive label",
        "f1": "neither the model nor the data has the positive label",
    }
    sums = _resampled(counts, groups, seed)
    return {
        name: _figure(score, sums, reasons.get(name, "nothing has a label")) for name, score in scores.items()
    }


def cross_entropy(truth: Floats, probabilities: Floats, groups: NDArray[np.intp], seed: int) -> Figure:
    """The mean of -ln p over the labels in `truth`, which holds shares or counts for each item and option."""
    if (probabilities[truth > 0] == 0).any():
        return Figure.undefined("the data has a label that the model cannot give")
    loss = -(truth * np.log(np.where(truth > 0, probabilities, 1))).sum(1)
    sums = _resampled(np.stack([loss, truth.sum(1)], axis=1), groups, seed)
    return _figure(lambda sums: sums[:, 0] / sums[:, 1], sums, "nothing has a label")


def _resampled(counts: Floats, groups: NDArray[np.intp], seed: int) -> Floats:
    """The sums of `counts` over the items, and then over each resample of their groups."""
    flat = counts.reshape(len(counts), -1)
    scored = flat.any(axis=1)
    names, owners = np.unique(groups[scored], return_inverse=True)
    size = len(names)
    by_group = (
        csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))), (size, len(owners)))
        @ flat[scored]
    )
    rng = np.random.default_rng(seed)
    draws = (
        np.bincount(rng.integers(size, size=size), minlength=size)
        for _ in range(RESAMPLES if size > 1 else 0)
    )
    sums = np.array([by_group.sum(0), *(weights @ by_group for weights in draws)])
    return sums.reshape(-1, *counts.shape[1:])


def _figure(score: Score, sums: Floats, reason: str) -> Figure:
    with np.errstate(invalid="ignore", divide="ignore"):
        values = score(sums)
    if np.isnan(values[0]):
        return Figure.undefined(reason)
    if len(values) == 1:
        return Figure(float(values[0]), reason="one text gives no interval")
    low, high = np.nanpercentile(values[1:], [2.5, 97.5])
    return Figure(float(values[0]), float(low), float(high))
