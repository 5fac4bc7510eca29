"""LIME (Ribeiro et al. 2016): a linear model of a prediction, fitted on copies of a text with words left out."""

import numpy as np
from numpy.typing import NDArray

from dissensus.core.units import Floats

_KERNEL = 0.25  # its width, in cosine distance


def samples_of(words: int, count: int, seed: int) -> NDArray[np.bool_]:
    """Which words each copy keeps. The first keeps them all, and the others lose between one and all."""
    rng = np.random.default_rng(seed)
    lost = np.r_[0, rng.integers(1, words + 1, count - 1)]
    return np.asarray(rng.random((count, words)).argsort(1) >= lost[:, None])


def weights_of(kept: NDArray[np.bool_], chances: Floats) -> Floats:
    """What each word adds to the probability, by ridge regression in which copies near the text count most."""
    distances = 1 - np.sqrt(kept.mean(1))
    nearness = np.exp(-((distances / _KERNEL) ** 2) / 2)
    x, y = (values - np.average(values, axis=0, weights=nearness) for values in (kept, chances))
    return np.asarray(np.linalg.solve(x.T * nearness @ x + np.eye(x.shape[1]), x.T * nearness @ y), float)
