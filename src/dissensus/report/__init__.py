"""Results as tables, charts and HTML."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any


class _Callable(ModuleType):
    """Once imported, this package takes the place of the function `dissensus.report`, so it answers for it."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return import_module("dissensus.workflows.report").report(*args, **kwargs)


sys.modules[__name__].__class__ = _Callable
