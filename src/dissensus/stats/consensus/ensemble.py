"""The default: half the plain vote, and half a blend of three models of annotators.

No model suits every crowd. The blend is the one that best predicts each answer from all the others
(stacking; Yao et al. 2018), so it needs no truth and no tuning. The vote tempers what all three get wrong.
"""

import numpy as np

from dissensus.stats.consensus.mace import mace
from dissensus.stats.consensus.model import MOST_STEPS, Crowd
from dissensus.stats.consensus.subtypes import subtypes
from dissensus.stats.counts import Floats

MOST_CONFUSED = 20  # past this many labels, nobody gives enough answers to fill a confusion matrix


def ensemble(crowd: Crowd) -> Floats:
    fits = [mace(crowd)]
    if crowd.labels <= MOST_CONFUSED:
        fits += [subtypes(crowd, 1), subtypes(crowd, 3)]
    chances = np.stack([fit.held_out for fit in fits])
    weights = np.full(len(fits), 1 / len(fits))
    for _ in range(MOST_STEPS):
        weights *= chances @ (1 / (weights @ chances)) / chances.shape[1]
    return (crowd.shares + sum(weight * fit.beliefs for weight, fit in zip(weights, fits, strict=True))) / 2
