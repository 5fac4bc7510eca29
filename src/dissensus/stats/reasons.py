"""Groups among the reasons for one label: k-means on the sphere, with k chosen by silhouette."""

from dataclasses import dataclass

import numpy as np

from dissensus.stats.counts import Codes, Floats
from dissensus.stats.likeness import ratio, sums

ALIKE = 0.5  # reasons whose embeddings have this cosine or more say much the same
DIFFERENT = 0.4  # and with less than this they speak of different things
MOST_GROUPS = 8
_GAIN = 0.02  # in silhouette, that more groups must bring
_STARTS, _STEPS = 5, 50


@dataclass(frozen=True)
class Grouping:
    group: Codes  # of each reason, the largest group being 0
    typical: Floats  # each reason's cosine with its group's centre
    separation: float | None  # the mean silhouette (Rousseeuw 1987); None for one group


def group_reasons(vectors: Floats, groups: int | None = None, seed: int = 0) -> Grouping:
    """Unit vectors in that many groups, or else in as many as stand apart best. Groups that say much the
    same are no groups, and nor is one reason alone."""
    random, distinct = np.random.default_rng(seed), len(np.unique(vectors.round(5), axis=0))
    sizes = [min(groups, distinct)] if groups else range(2, min(MOST_GROUPS, distinct, len(vectors) // 2) + 1)
    best: Codes = np.zeros(len(vectors), np.int64)
    separation = None
    for size in (size for size in sizes if size > 1):
        tries = (_k_means(vectors, size, random) for _ in range(_STARTS))
        group = max(tries, key=lambda group: np.linalg.norm(_totals(vectors, group), axis=1).sum())
        n = np.bincount(group)
        centres = _totals(vectors, group) / n[:, None]
        across = (centres @ centres.T)[np.triu_indices(len(n), 1)]
        if len(n) > 1 and (groups or (n.min() > 1 and across.max() < ALIKE)):
            score = _silhouette(vectors, group)
            if separation is None or score > separation + _GAIN:
                best, separation = group, score
    best = np.argsort(np.argsort(-np.bincount(best), kind="stable"))[best]
    centres = _unit(_totals(vectors, best))
    return Grouping(best, np.einsum("ij,ij->i", vectors, centres[best]), separation)


def _k_means(vectors: Floats, size: int, random: np.random.Generator) -> Codes:
    centres = vectors[[random.integers(len(vectors))]]
    for _ in range(size - 1):  # k-means++
        far = np.maximum(1 - (vectors @ centres.T).max(axis=1), 1e-12)
        centres = np.vstack([centres, vectors[random.choice(len(vectors), p=far / far.sum())]])
    group = np.zeros(len(vectors), np.int64)
    for _ in range(_STEPS):
        before, group = group, np.unique((vectors @ centres.T).argmax(axis=1), return_inverse=True)[1]
        if (before == group).all():
            break
        centres = _unit(_totals(vectors, group))
    return group


def _silhouette(vectors: Floats, group: Codes) -> float:
    """A mean cosine to a group is a dot product with its sum, so no pair is ever formed."""
    n, rows = np.bincount(group), np.arange(len(group))
    apart = n - vectors @ _totals(vectors, group).T
    own = ratio(apart[rows, group], n[group] - 1)
    apart[rows, group] = np.inf
    nearest = (apart / n).min(axis=1)
    return float(np.mean(ratio(nearest - own, np.maximum(nearest, own)) * (n[group] > 1)))


def _totals(vectors: Floats, group: Codes) -> Floats:
    return np.asarray(sums(group, int(group.max()) + 1) @ vectors)


def _unit(vectors: Floats) -> Floats:
    return ratio(vectors, np.linalg.norm(vectors, axis=1, keepdims=True))
