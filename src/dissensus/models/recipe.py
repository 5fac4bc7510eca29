"""The settings of a training run."""

import math
from dataclasses import dataclass, replace

from dissensus.core.errors import UsageError

DEFAULT_ENCODER = "FacebookAI/roberta-base"
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Recipe:
    """A setting that is None follows from the size of the encoder and of the data."""

    encoder: str = DEFAULT_ENCODER
    views: str = "consensus"
    mark: bool = True  # wrap the focus in asterisks, and read the encoder's output there
    epochs: int | None = None
    rate: float | None = None
    batch: int = 16
    layers: int | None = None  # lowest layers to keep; all by default
    frozen: int | None = None  # lowest layers that do not learn
    assumed: float = 0.25  # assumed rows drawn for each epoch, as a share of the other rows
    seed: int = 0

    def __post_init__(self) -> None:
        if self.views not in ("consensus", "soft"):
            raise UsageError(f'--views is "{self.views}". Give consensus or soft.')
        for name in ("epochs", "rate", "batch", "layers", "assumed"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise UsageError(f"--{name} is {value}. Give a number above 0.")

    def settled(self, width: int, layers: int, rows: int) -> "Recipe":
        """This recipe with every setting chosen, for an encoder's size and the rows of one epoch."""
        if self.frozen is not None and not 0 <= self.frozen <= layers:
            raise UsageError(
                f"--frozen is {self.frozen}. The encoder has {layers} layers: give 0 to {layers}."
            )
        steps = math.ceil(rows / self.batch)
        return replace(
            self,
            # A few rows need more passes to make up some 100 steps.
            epochs=self.epochs or min(max(4, math.ceil(100 / steps)), 20),
            # Narrow encoders want larger steps: 3e-5 at a width of 768, and about 1e-4 at 384.
            rate=self.rate or float(f"{3e-5 * (768 / width) ** 1.5:.2g}"),
            layers=layers,
            frozen=(layers // 3 if layers >= 12 else 0) if self.frozen is None else self.frozen,
        )
