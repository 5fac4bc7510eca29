"""Sentence embeddings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from dissensus.core.focus import Passage
from dissensus.models.encoder import Encoder
from dissensus.models.model import in_batches
from dissensus.models.recipe import SMALL_ENCODER


def embed(texts: Sequence[str], encoder: str = SMALL_ENCODER) -> NDArray[np.float64]:
    """A unit vector for each text: the mean of its tokens, as Sentence Transformers pool them."""
    net = Encoder(encoder).eval()

    def vectors(passages: list[Passage]) -> Tensor:
        return normalize(net(net.encode(passages))[0], dim=1)

    return in_batches([Passage((text,)) for text in texts], vectors, net.width, "Embedding")
