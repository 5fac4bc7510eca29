"""Time and memory of agreement and aggregation, beside crowd-kit in the same run.

    pip install crowd-kit
    python benchmarks/statistics_speed.py [--labels 1000000] [--no-growth]

The labels are simulated: 2,000 annotators of mixed skill, five answers an item, string ids, rows in random
order. Each job runs in a process of its own, from a frame in memory to its result: a Polars frame for
Dissensus and a pandas frame for crowd-kit. Memory is the process's peak, with its imports and the frame.
Every time is that of a first call, and the best of three processes, since noise only ever adds time.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

PEERS = {
    "alpha": "crowd-kit alpha",
    "dawid-skene": "crowd-kit dawid-skene",
    "default": "crowd-kit dawid-skene",
}


def simulate(labels, path, annotators=2000, overlap=5, kinds=3):
    rng = np.random.default_rng(0)
    items = labels // overlap
    steps = rng.integers(1, annotators // overlap, (items, overlap)).cumsum(axis=1)  # so that nobody repeats
    who = (rng.integers(annotators, size=(items, 1)) + steps) % annotators
    right = rng.random(who.shape) < rng.uniform(0.4, 0.9, annotators)[who]
    label = np.where(right, rng.integers(kinds, size=(items, 1)), rng.integers(kinds, size=who.shape))
    frame = pl.DataFrame(
        {"item": np.arange(items).repeat(overlap), "annotator": who.ravel(), "label": label.ravel()}
    )
    named = (pl.format(name + "-{}", name).alias(name) for name in frame.columns)
    frame.sample(fraction=1, shuffle=True, seed=0).select(named).write_parquet(path)


def prepare(job, path):
    """The job as a call, with its imports done and its frame read."""
    frame = pl.read_parquet(path)
    if job in PEERS:
        from dissensus import aggregate, agree

        return {
            "alpha": lambda: agree(frame).questions["label"].alpha.value,
            "dawid-skene": lambda: aggregate(frame, method="dawid-skene"),
            "default": lambda: aggregate(frame),
        }[job]
    import pandas as pd
    from crowdkit.aggregation import DawidSkene
    from crowdkit.metrics.data import alpha_krippendorff

    table = pd.DataFrame(dict(zip(("task", "worker", "label"), (c.to_list() for c in frame), strict=True)))
    return lambda: alpha_krippendorff(table) if job.endswith("alpha") else DawidSkene().fit_predict(table)


def work(job, path):
    call = prepare(job, path)
    start, used = time.perf_counter(), time.process_time()
    result = call()
    seconds, processor = time.perf_counter() - start, time.process_time() - used
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return {
        "s": seconds,
        "cpu": processor,
        "MB": peak,
        "value": result if isinstance(result, float) else None,
    }


def child(*arguments):
    # A child inherits its parent's peak memory, so the parent does no work of its own.
    command = [sys.executable, __file__, "--child", *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def run(job, path):
    found = min((child(job, path) for _ in range(3)), key=lambda one: one["s"])
    value = "" if found["value"] is None else f"  alpha {found['value']:.6f}"
    print(
        f"  {job:22}{found['s']:7.2f} s ({found['cpu']:.2f} s of CPU){found['MB']:7.0f} MB{value}", flush=True
    )
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=int, default=1_000_000)
    parser.add_argument("--no-growth", action="store_true", help="leave out the run on ten times the labels")
    parser.add_argument("--child", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        job, path, *count = options.child
        print(json.dumps(simulate(int(*count), path) if job == "simulate" else work(job, path)))
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "labels.parquet"
        child("simulate", path, options.labels)
        print(f"{options.labels:,} labels")
        peers = {job: run(job, path) for job in dict.fromkeys(PEERS.values())}
        own = {job: run(job, path) for job in PEERS}
        for job, peer in PEERS.items():
            print(f"{job}: {peers[peer]['s'] / own[job]['s']:.1f} times as fast as {peer}")
        if not options.no_growth:
            child("simulate", path, 10 * options.labels)
            print(f"{10 * options.labels:,} labels")
            for job, large in {job: run(job, path) for job in PEERS}.items():
                slower, larger = (large[key] / own[job][key] for key in ("s", "MB"))
                print(f"{job}: time grew {slower:.1f}-fold, memory {larger:.1f}-fold")


if __name__ == "__main__":
    main()
