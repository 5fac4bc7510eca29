"""A share from a few labels and many predictions: PPI++ (Angelopoulos, Duchi and Zrnic 2023).

    share = mean(labels) + λ (mean(predictions of the other items) − mean(predictions of the labelled items))

The labels, a random sample, take out the model's bias, and λ gives the model as much weight as it earns.
The paper's interval is Wald's, which is too narrow where a label or the model's errors are rare. This one
is Wilson's at the same variance, and allows for errors that the sample happens to lack.
"""

from typing import NamedTuple

import numpy as np

from dissensus.core.results import Figure
from dissensus.stats.counts import Floats
from dissensus.stats.intervals import wilson

FEWEST = 10
_UNSEEN_ERRORS = 0.5  # without it, 30 labels and a good model cover 89% of the time


class Corrected(NamedTuple):
    share: Figure
    labels_alone: Figure
    weight: float | None = None  # λ


def corrected_share(labels: Floats, predicted: Floats, others: Floats, whole: bool) -> Corrected:
    """`labels` are 0 or 1, and `predicted` is what the model says of the same items. With `whole`, those items
    and the `others` are the whole corpus. Otherwise both are samples of a larger one."""
    n, total = len(labels), len(labels) + len(others)
    if whole and n == total > 0:
        share = float(labels.mean())
        return Corrected(Figure(share, share, share), Figure(share, share, share), 0.0)
    if n < FEWEST:
        none = Figure.undefined(f"it needs {FEWEST} labelled items, and has {n}")
        return Corrected(none, none)
    unknown = 1 - n / total if whole else 1  # the labelled part of a whole corpus is known exactly
    alone = wilson(float(labels.mean()), n / unknown)
    every = np.concatenate([predicted, others])
    covariance = np.mean((labels - labels.mean()) * (predicted - predicted.mean()))
    if covariance <= 1e-12 or not len(others):
        return Corrected(alone, alone, 0.0)
    # The authors stop λ at 1. A timid model, whose predictions span less than 0 to 1, may go that much further.
    weight = float(min(covariance / every.var(ddof=1) * len(others) / total, 1 / np.ptp(every)))
    share = float(np.clip(labels.mean() + weight * (others.mean() - predicted.mean()), 0, 1))
    slope = weight * total / len(others) if whole else weight
    left = float(np.var(labels - slope * predicted))
    left += _UNSEEN_ERRORS * max(1 - left / labels.var(), 0) / n
    variance = unknown * left / n + (0 if whole else weight**2 * others.var() / len(others))
    # The number of labels that would be as exact with no model.
    return Corrected(wilson(share, float(labels.var() / variance)), alone, weight)
