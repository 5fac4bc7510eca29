"""Sentence embeddings."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import normalize

from dissensus.core.focus import Passage
from dissensus.core.units import Floats
from dissensus.models.encoder import Encoder
from dissensus.models.net import in_batches
from dissensus.models.recipe import SMALL_ENCODER


@torch.inference_mode()
def embed(texts: Sequence[str], encoder: str = SMALL_ENCODER) -> Floats:
    """A unit vector for each text: the mean of its tokens, as Sentence Transformers pool them."""
    net = Encoder(encoder).eval()
    passages = [Passage((text,)) for text in texts]
    found: dict[Passage, Floats] = {}
    for batch in in_batches(passages, "Embedding"):
        found.update(zip(batch, normalize(net(net.encode(batch)).whole, dim=1).cpu().numpy(), strict=True))
    return np.array([found[passage] for passage in passages], np.float64).reshape(len(texts), net.width)
