"""Items a second through the web app, beside Potato, and a submit's time in a small study and a large one.

    python -m venv .potato && .potato/bin/pip install potato-annotation==2.12.1
    python benchmarks/serve.py --potato .potato/bin/potato

Twenty clients answer eight questions on each of 5,000 items, without a pause, on the same machine as the
server. Each server runs with its defaults. Potato gets only the two calls that save an item and move on,
and none of the tracking calls or page loads that its own page adds.
"""

import argparse
import json
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import polars as pl

import dissensus

CLIENTS = [f"annotator-{n}" for n in range(20)]
QUESTIONS = [f"q{n}" for n in range(8)]
OPTIONS = ["Support", "Oppose", "None"]


def items(count):
    ids = pl.int_range(count, eager=True).cast(pl.String)
    return pl.DataFrame(
        {"id": ids, "text": "A comment of ordinary length on the plan for the harbour. " * 3 + ids}
    )


class Client:
    def __init__(self, port, headers):
        self.connection, self.headers = HTTPConnection("127.0.0.1", port, timeout=120), headers

    def call(self, method, path, body=None, kind="application/json"):
        content = body if isinstance(body, str) else json.dumps(body)
        self.connection.request(method, path, content.encode(), self.headers | {"Content-Type": kind})
        response = self.connection.getresponse()
        reply = response.read()
        assert response.status < 400, (path, response.status, reply[:200])
        if cookie := response.getheader("Set-Cookie"):
            self.headers["Cookie"] = cookie.partition(";")[0]
        return reply


class Ours(Client):
    def __init__(self, port, token):
        super().__init__(port, {"Authorization": f"Bearer {token}"})
        self.item = json.loads(self.call("POST", "/api/next"))["item"]
        self.connection.close()  # it may lie idle for a while

    def submit(self):
        reply = self.call(
            "PUT", f"/api/answers/{self.item['id']}", {"answers": dict.fromkeys(QUESTIONS, "Oppose")}
        )
        self.item = json.loads(reply)["item"]


class Potato(Client):
    def __init__(self, port, name):
        super().__init__(port, {})
        self.call(
            "POST",
            "/register",
            f"action=signup&email={name}&pass=benchmark",
            "application/x-www-form-urlencoded",
        )
        self.read(self.call("GET", "/annotate", "", "text/plain"))

    def read(self, page):
        found = re.search(rb'<input[^>]* name="instance_id"[^>]* value="(\d+)"', page)
        self.item = found and found[1].decode()

    def submit(self):
        before, answers = self.item, {f"{name}:Oppose": "Oppose" for name in QUESTIONS}
        assert b"success" in self.call(
            "POST", "/updateinstance", {"instance_id": before, "annotations": answers}
        )
        self.read(self.call("POST", "/annotate", {"action": "next_instance", "instance_id": before}))
        assert self.item != before


@contextmanager
def server(*command, folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port)], cwd=folder, **quiet
    ) as process:
        try:
            while True:
                assert process.poll() is None, f"{command} did not start"
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.2)
            yield port
        finally:
            process.kill()


@contextmanager
def ours(folder, count, answers=0):
    """Clients of a study whose open round already holds so many answers, by these same people."""
    folder.mkdir()
    codebook = {"overlap": 3, "questions": {name: {"options": OPTIONS} for name in QUESTIONS}}
    (folder / "study.yaml").write_text(json.dumps(codebook))
    dissensus.add(folder, items(count))
    dissensus.open_round(folder, "main")
    if answers:
        row = pl.int_range(answers // len(QUESTIONS))
        done = pl.select(
            item=(row // 2).cast(pl.String), annotator=pl.format("annotator-{}", row % len(CLIENTS))
        )
        done = done.with_columns(pl.lit("Support").alias(name) for name in QUESTIONS)
        assert dissensus.import_answers(folder, done).answers == answers
    invites = dissensus.invite(folder, CLIENTS).invites
    with server(sys.executable, "-m", "dissensus", "serve", ".", folder=folder) as port:
        yield [Ours(port, invite.token) for invite in invites]


@contextmanager
def potato(folder, count, program):
    folder.mkdir()
    items(count).write_ndjson(folder / "items.jsonl")
    schemes = [
        {"annotation_type": "radio", "name": name, "description": name, "labels": OPTIONS}
        for name in QUESTIONS
    ]
    settings = {
        "annotation_task_name": "benchmark",
        "task_dir": ".",
        "output_annotation_dir": "out",
        "data_files": ["items.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "text"},
        "user_config": {"allow_all_users": True, "users": []},
        "num_annotators_per_item": 3,
        "annotation_schemes": schemes,
    }
    (folder / "config.yaml").write_text(json.dumps(settings))
    with server(program, "start", "config.yaml", folder=folder) as port:
        yield [Potato(port, name) for name in CLIENTS]


def timed(client):
    start = time.perf_counter()
    client.submit()
    return time.perf_counter() - start


def load(name, clients, seconds):
    """All clients at once, until the time or the work is up. Returns items a second, and the items."""

    def work(client):
        times = []
        while client.item and time.perf_counter() < start + seconds:
            times.append(timed(client))
        return times

    start = time.perf_counter()
    with ThreadPoolExecutor(len(clients)) as pool:
        times = [taken for part in pool.map(work, clients) for taken in part]
    rate, cuts = len(times) / (time.perf_counter() - start), statistics.quantiles(times, n=20)
    print(
        f"{name:10} {rate:7.1f} items a second, median {cuts[9] * 1000:.0f} ms, p95 {cuts[18] * 1000:.0f} ms"
    )
    return rate, len(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--potato", help="Potato's program. Without it, only Dissensus is timed.")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--no-large", action="store_true", help="Leave out the study of 500,000 items.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        home = Path(home)
        with ours(home / "ours", 5_000) as clients:
            rate, count = load("Dissensus", clients, options.seconds)
        assert dissensus.load(home / "ours").counted.height == count * len(QUESTIONS)
        if options.potato:
            with potato(home / "potato", 5_000, options.potato) as clients:
                print(
                    f"ratio: {rate / load('Potato', clients, options.seconds)[0]:.1f} times Potato's items a second"
                )
        if options.no_large:
            return
        small = stack.enter_context(ours(home / "small", 5_000))
        large = stack.enter_context(ours(home / "large", 500_000, 1_000_000))
        # In turns, so that both meet the same noise.
        turns = [
            (timed(one), timed(other)) for _ in range(50) for one, other in zip(small, large, strict=True)
        ]
        few, many = (statistics.mean(times) * 1000 for times in zip(*turns, strict=True))
        print(f"a submit: {few:.2f} ms with 5,000 items, {many:.2f} ms with 500,000 items and 1M answers")
        print(f"ratio: {many / few:.2f} times as long")


if __name__ == "__main__":
    main()
