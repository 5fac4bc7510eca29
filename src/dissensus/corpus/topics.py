"""Topics found by clustering, each named by its most telling words."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from dissensus.core.units import Floats
from dissensus.corpus.claims import stem
from dissensus.corpus.grammar import FUNCTION, vocabulary

FEWEST = 12  # fewer beliefs are read at a glance
_MOST_TOPICS, _STEPS = 40, 15
_EMPTY = FUNCTION | vocabulary(
    "them him what there get got take make made going said know think like only own"
)


def find_topics(texts: Sequence[str], vectors: Floats) -> tuple[list[str], Floats]:
    """The names and unit centres of spherical k-means clusters, the largest first. The order of rows is no matter."""
    order = sorted(range(len(texts)), key=texts.__getitem__)
    texts, vectors = [texts[i] for i in order], vectors[order]
    # k-means++: each first centre is drawn far from those before it.
    random, distance = np.random.default_rng(0), np.full(len(texts), 2.0)
    centres: list[Floats] = []
    while len(centres) < min(_MOST_TOPICS, (len(texts) / 2) ** 0.5) and distance.max() > 1e-3:
        centres.append(vectors[random.choice(len(texts), p=distance**2 / (distance**2).sum())])
        distance = np.minimum(distance, 1 - vectors @ centres[-1])
    middles = np.array(centres)
    for _ in range(_STEPS):
        nearest = (vectors @ middles.T).argmax(1)
        ranked = [topic for topic, _ in Counter(nearest.tolist()).most_common()]
        middles = (nearest == np.array(ranked)[:, None]) @ vectors
        middles /= np.linalg.norm(middles, axis=1, keepdims=True)
    return _names([[texts[i] for i in np.flatnonzero(nearest == topic)] for topic in ranked]), middles


def _names(clusters: list[list[str]]) -> list[str]:
    """Three words that are common in a cluster and rare outside it."""
    counts = [
        Counter(word for text in texts for word in set(re.findall(r"[^\W\d]{3,}", text.lower())) - _EMPTY)
        for texts in clusters
    ]
    everywhere: Counter[str] = sum(counts, Counter())
    names: list[str] = []
    for number, count in enumerate(counts, 1):
        ranked = sorted(count, key=lambda word: (-(count[word] ** 2) / (everywhere[word] + 1), word))[:9]
        name = ", ".join([*{stem(word): word for word in ranked}.values()][:3])
        names.append(name if name and name not in names else f"{name} ({number})".strip())
    return names
