"""Each class has subtypes, and each annotator a confusion matrix for each, so errors can be correlated.

Li, Rubinstein and Cohn (2019), Exploiting worker correlation for label aggregation in crowdsourcing
(EBCC), with its priors. It starts at random; here subtypes start as degrees of support in the votes,
so that there is no seed and no restart. With one subtype this is Bayesian Dawid-Skene.
"""

import numpy as np
from scipy.special import digamma

from dissensus.stats.consensus.model import Crowd, Fit, normalised, settle, totals
from dissensus.stats.counts import Floats

_RIGHT, _WRONG, _MIXED = 4, 1, 0.1
_BLOCK = 2**18  # numbers held at once for the answers left out


def subtypes(crowd: Crowd, kinds: int) -> Fit:
    labels, votes = crowd.labels, totals(crowd.shares)
    prior = np.where(np.eye(labels), _RIGHT, _WRONG).repeat(kinds, axis=1)

    def weights(tally: Floats) -> Floats:
        return np.asarray(digamma(tally) - digamma(tally.sum(axis=1, keepdims=True)))

    def logs_of(tally: Floats, beliefs: Floats) -> Floats:
        sizes = totals(beliefs).reshape(labels, kinds)
        classes = sizes.sum(axis=1, keepdims=True)
        logs = crowd.evidence(weights(tally))
        within = digamma(sizes + _MIXED / kinds) - digamma(classes + _MIXED)
        logs += (within + digamma(classes + votes[:, None])).ravel()
        return logs

    beliefs = settle(
        crowd, lambda now: normalised(logs_of(crowd.tally(now) + prior, now)), _start(crowd, kinds)
    )
    tally = crowd.tally(beliefs) + prior
    logs, answers = logs_of(tally, beliefs), tally.sum(axis=1)
    weight, tally = (table.reshape(-1, labels * kinds) for table in (weights(tally), tally))
    item_of = np.repeat(np.arange(len(beliefs), dtype=np.int32), np.diff(crowd.said.indptr))
    held_out = np.empty(len(item_of))
    for first in range(0, len(item_of), size := _BLOCK // (labels * kinds) + 1):
        item, cell = item_of[first : first + size], crowd.said.indices[first : first + size]
        own = beliefs[item]
        chance = (tally[cell] - own) / (answers[cell // labels] - own)
        held_out[first : first + size] = np.einsum("ij,ij->i", normalised(logs[item] - weight[cell]), chance)
    return Fit(beliefs.reshape(-1, labels, kinds) @ np.ones(kinds), held_out)


def _start(crowd: Crowd, kinds: int) -> Floats:
    near = crowd.shares.reshape(-1, 1) - np.linspace(0, 1, kinds)
    near *= near
    near *= -(kinds**2) / 2
    near = normalised(near)
    near *= crowd.shares.reshape(-1, 1)
    return near.reshape(len(crowd.shares), -1)
