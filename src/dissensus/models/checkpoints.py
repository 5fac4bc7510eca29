"""What lets interrupted training resume. A run is known by a digest of its data and recipe."""

import math
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save_file
from torch import Tensor

from dissensus.core.errors import note
from dissensus.files.output import cache_folder

SECONDS = 15.0  # between checkpoints, at the least
_KEPT_DAYS = 30


class OutOfTime(Exception):
    """A job's deadline has passed."""


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.due = time.monotonic() + SECONDS
        self.written = False

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self.due

    def read(self) -> dict[str, Tensor]:
        try:
            state = load(self.path.read_bytes())
        except (OSError, SafetensorError):
            return {}
        self.written = True
        return state

    def write(self, state: Mapping[str, Tensor]) -> None:
        start, draft = time.monotonic(), self.path.with_suffix(f".{secrets.token_hex(4)}")
        try:
            draft.parent.mkdir(parents=True, exist_ok=True)
            save_file({name: tensor.detach().cpu().contiguous() for name, tensor in state.items()}, draft)
            draft.replace(self.path)
            # Writing takes at most a fiftieth of the time.
            self.due, self.written = time.monotonic() + max(SECONDS, 50 * (time.monotonic() - start)), True
        except (OSError, SafetensorError) as error:
            note(f"No checkpoint could be written ({error}). Training goes on, but cannot be resumed.")
            self.due = math.inf
        finally:
            with suppress(OSError):
                draft.unlink()


@dataclass
class Job:
    """One command's training runs. Their checkpoints go once all of it has succeeded."""

    deadline: float = math.inf  # on the monotonic clock
    paths: list[Path] = field(default_factory=list)

    def checkpoint(self, digest: str) -> Checkpoint:
        self.paths.append(cache_folder() / "training" / f"{digest}.safetensors")
        return Checkpoint(self.paths[-1])

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        for path in () if failure else (cache_folder() / "training").glob("*"):
            with suppress(OSError):
                if path in self.paths or path.stat().st_mtime < time.time() - _KEPT_DAYS * 86_400:
                    path.unlink()
