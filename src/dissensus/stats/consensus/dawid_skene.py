"""Each item has a true class, and each annotator a confusion matrix. Fitted by maximum likelihood.

Dawid and Skene (1979), Maximum likelihood estimation of observer error-rates using the EM algorithm.
"""

import numpy as np

from dissensus.stats.consensus.model import Crowd, normalised, settle, totals
from dissensus.stats.counts import Floats

_FLOOR = 1e-10  # keeps a confusion that was never seen from being impossible


def dawid_skene(crowd: Crowd) -> Floats:
    def step(beliefs: Floats) -> Floats:
        tally = np.maximum(crowd.tally(beliefs), _FLOOR)
        logs = crowd.evidence(np.log(tally / tally.sum(axis=1, keepdims=True)))
        logs += np.log(np.maximum(totals(beliefs), _FLOOR))
        return normalised(logs)

    return settle(crowd, step, crowd.shares)
