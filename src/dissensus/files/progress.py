"""Progress bars on stderr."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress
from rich.text import Text

T = TypeVar("T")

stderr = Console(stderr=True, markup=False, highlight=False, emoji=False)


def track(steps: Iterable[T], task: str, total: int | None = None) -> Iterator[T]:
    """Yield the steps under a bar that goes away at the end. A log file gets no bar."""
    _, *columns = Progress.get_default_columns()
    bar = Progress(
        Text(task).markup, *columns, console=stderr, transient=True, disable=not stderr.is_terminal
    )
    with bar:
        yield from bar.track(steps, total=total)
