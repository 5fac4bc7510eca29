"""Encode, train and predict. The only room that imports torch."""

import os
from importlib.util import find_spec

from dissensus.core.errors import UsageError

if not (find_spec("torch") and find_spec("transformers")):
    raise UsageError('This needs the models extra. In the folder of Dissensus, run: pip install ".[models]"')

# Threads that spin while they wait make a busy machine many times slower. Torch reads this as it loads.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
