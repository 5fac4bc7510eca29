import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import urlopen

import polars as pl
import pytest

import dissensus
from dissensus import DataError, UsageError, ask
from dissensus.formats import chat

KEY = "sk-made-up/0123456789"
TWO = pl.DataFrame({"item": ["1", "2"], "text": ["Good rice.", "Bad rain."], "label": ["good", "bad"]})
BOOK = """
fields: [text]
questions:
  political:
    prompt: Is it about politics?
    options: {Yes: It names a policy., No: It does not.}
  stance: {options: [Support, Oppose, None]}
  themes: {kind: multi, when: {political: Yes}, options: [{Money: [Tax, Wages]}, Land]}
  target: {kind: spans, when: {stance: [Support, Oppose]}, options: [target]}
  mood: {when: {event: hidden-vote}, options: [calm, angry]}
rules:
  - {when: {political: No}, set: {stance: None}}
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.headers.append(self.headers)
        self.send(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.headers.append(self.headers)
        self.server.bodies.append(body)
        reply = (
            self.server.script.pop(0)
            if self.server.script
            else self.server.usual(body["messages"][-1]["content"])
        )
        self.send(
            *(reply if isinstance(reply, tuple) else (200, {"choices": [{"message": {"content": reply}}]}))
        )

    def send(self, status, body, headers=(), delay=0):
        time.sleep(delay)
        with suppress(OSError):
            self.send_response(status if self.path in ("/v1/models", "/v1/chat/completions") else 404)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def mocks(monkeypatch, tmp_path):
    monkeypatch.setenv("DISSENSUS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("DISSENSUS_API_KEY", KEY + "\n")
    monkeypatch.setattr(chat, "FIRST_WAIT", 0.001)
    servers = []

    def start(*script):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.script, server.bodies, server.headers, server.models = list(script), [], [], ["mock"]
        server.usual = lambda item: "good" if "Good" in item else "bad"
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def study(tmp_path, write):
    folder = tmp_path / "study"
    dissensus.init(folder)
    write("study/study.yaml", BOOK)
    write("study/guidelines.md", "Judge the speaker's own view.")
    items = pl.DataFrame({"item": ["hidden-1", "hidden-2"], "text": ["😀 We back the tax.", "Nice day."]})
    dissensus.add(folder, items.with_columns(event=pl.Series(["hidden-vote", "hidden-none"])))
    return folder


def test_a_study_is_asked_under_its_rules_and_gains_no_answer(mocks, study, cli, tmp_path, write):
    dissensus.open_round(study, "pilot")
    first = {"Political": True, "stance": "support", "themes": ["Tax"], "target": ["the tax"], "mood": "calm"}
    server = mocks(
        f"<think>{{no}}</think>```json\n{json.dumps(first)}\n```", '{"political": "No", "stance": "Oppose"}'
    )
    assert (
        cli("ask", study, "--url", server.url, "--out", tmp_path / "said.csv", "--json").json["failed"] == []
    )
    assert pl.read_csv(tmp_path / "said.csv")["label"].to_list() == [
        *("Yes", "Support", '["Money > Tax"]', '[{"start": 10, "end": 17, "label": "target"}]', "calm"),
        *("No", "None", None, None, None),
    ]
    sent = json.dumps(server.bodies)
    assert all(
        words in sent for words in ("speaker's own view", "Is it about politics?", "It names a policy.")
    )
    assert "hidden" not in sent
    assert ["mood" in body["messages"][-1]["content"] for body in server.bodies] == [True, False]
    assert dissensus.load(study).answers.is_empty()

    write("study/guidelines.md", "New guidelines.")
    assert ask(f"{study}:pilot", server.url).cached == 2
    server.usual = lambda item: '{"political": "No"}'
    assert (
        ask(study, server.url, question="stance").frame["question", "label"].rows()
        == [("stance", "None")] * 2
    )
    assert "New guidelines." in json.dumps(server.bodies[-1])


def test_a_table_with_a_codebook(mocks, write):
    book = write("b/study.yaml", "questions:\n  tone: {options: [Good, Bad, Other]}")
    server, guidelines = mocks(), write("g.md", "Mind the irony.")
    labelled = ask(TWO, server.url, codebook=book, guidelines=guidelines)
    assert (labelled.questions["tone"].labels, labelled.questions["tone"].accuracy.value) == (
        {"Bad": 1, "Good": 1},
        1,
    )
    assert "Mind the irony." in json.dumps(server.bodies)
    assert ask(TWO.drop("label"), server.url, codebook=book).frame["label"].to_list() == ["Good", "Bad"]
    assert ask([TWO, pl.DataFrame({"text": ["Good news."]})], server.url).frame["label"][-1] == "good"
    with pytest.raises(DataError, match="--codebook"):
        ask(TWO.drop("label"), server.url)


def test_whether_the_model_could_stand_in(mocks, cli, write):
    """Three simulated annotators, who each slip on every ninth item."""
    rows = [
        (n, f"{'Good' if n % 2 else 'Bad'} {n * 7919}", f"hidden-{who}", "hidden-age", "hidden-source", label)
        for n in range(60)
        for who in range(3)
        for label in ["good" if (n % 2) ^ (n % 9 == who) else "bad"]
    ]
    table = pl.DataFrame(rows, ["item", "text", "annotator", "age", "source", "label"], orient="row")
    server = mocks()
    words = [
        "ask",
        write("t.csv", table.write_csv()),
        "--url",
        server.url,
        "--profile",
        "age",
        "--parallel",
        4,
    ]
    found = cli(*words, "--json").json["questions"]["label"]
    assert (found["alt_test"]["passes"], found["constant_passes"], found["accuracy"]["value"]) == (
        True,
        False,
        1,
    )
    assert "hidden" not in json.dumps(server.bodies)
    assert "3 of 3" in cli(*words).out
    for body in server.bodies:
        *taught, own = (message["content"] for message in body["messages"][1:])
        assert own not in taught
        assert set(taught[1::2]) == {'{"label": "good"}', '{"label": "bad"}'}
    server.usual = lambda item: "good"
    assert ask(table, server.url, model="other").questions["label"].alt_test.passes is False
    assert ask(table, server.url, limit=10).questions["label"].alt_test.passes is None


def test_answers_are_cached_by_model_and_prompt_in_any_row_order(mocks):
    server = mocks()
    first = ask(TWO, server.url)
    again = ask(TWO.reverse(), server.url + "/chat/completions")
    assert (again.cached, len(server.bodies), again.frame.equals(first.frame)) == (2, 2, True)
    server.models = ["another"]
    assert ask(TWO, server.url).cached == 0
    assert ask(TWO, server.url, setting=["temperature=null", "max_tokens=9"]).cached == 0
    assert server.bodies[-1].keys() == {"model", "messages", "max_tokens"}
    server.models = ["one", "two"]
    with pytest.raises(UsageError, match="--model: one and two"):
        ask(TWO, server.url)


@pytest.mark.parametrize(
    "trouble",
    [
        "Superb",
        "good or bad",
        None,
        '{"label": ["good"]}',
        "[" * 5000,
        (429, {}, [("Retry-After", "0")]),
        (503, b"busy"),
        (200, b'{"choi'),
        (200, {"choices": []}),
        (200, {}, (), 0.4),
    ],
    ids=lambda trouble: str(trouble)[:20],
)
def test_trouble_is_tried_again(mocks, trouble):
    server = mocks(trouble, '{"answer": "GOOD"}')
    assert ask(TWO, server.url, timeout=0.3 if "0.4" in str(trouble) else 9).frame["label"].to_list() == [
        "good",
        "bad",
    ]
    assert len(server.bodies) == 3


def test_an_item_with_no_valid_answer_gets_no_label_and_is_asked_again_next_time(mocks):
    server = mocks("great", "great", "great")
    found = ask(TWO, server.url)
    assert (found.frame["label"].to_list(), found.questions["label"].accuracy.value) == ([None, "bad"], 0.5)
    assert "Its options are bad and good" in found.failed[0]["problem"]
    assert "Its options are bad and good" in server.bodies[1]["messages"][-1]["content"]
    server.script = [(400, {"error": "too long"})]
    assert "too long" in ask(TWO, server.url).failed[0]["problem"]
    assert (ask(TWO, server.url).frame["label"].to_list(), len(server.bodies)) == (["good", "bad"], 6)


@pytest.mark.parametrize(
    ("reply", "requests", "said"),
    [
        ((500, {"error": KEY}), 9, "answered 500"),
        ((401, {"error": KEY[:12]}), 1, "DISSENSUS_API_KEY"),
        ((404, KEY.replace("/", r"\/").encode()), 1, "/v1"),
        ((200, {"choices": []}), 9, "no chat completion"),
        (KEY, 30, "first 10 items got no valid answer"),
    ],
)
def test_a_failing_server_stops_the_run_soon(mocks, cli, write, tmp_path, reply, requests, said):
    server, table = (
        mocks(*[reply] * 99),
        write("t.csv", "text,label\n" + "".join(f"t{n},{n % 2}\n" for n in range(50))),
    )
    run = cli("ask", table, "--url", server.url, "--out", tmp_path / "o.csv")
    assert (run.code, len(server.bodies), said in run.err) == (1, requests, True)
    assert KEY[:10] not in run.err
    assert not (tmp_path / "o.csv").exists()


def test_a_run_goes_on_past_one_bad_item_and_resumes_after_a_stop(mocks):
    rows = pl.DataFrame({"text": [*"abcdef"], "label": ["good", "bad"] * 3})
    server = mocks((503, {}), "good", *[(503, {})] * 3)
    with pytest.raises(DataError, match="cached"):
        ask(rows, server.url, retries=0)
    assert (len(server.bodies), ask(rows, server.url).cached) == (5, 1)
    server.shutdown()
    server.server_close()
    with pytest.raises(DataError, match="cannot be reached"):
        ask(TWO, server.url)


def test_the_key_goes_to_the_address_given_and_nowhere_else(mocks, cli, write, tmp_path, monkeypatch):
    other = mocks()
    monkeypatch.setenv("http_proxy", other.url)
    monkeypatch.setenv("no_proxy", "")
    server = mocks(f'{{"label": "good"}} {KEY}', KEY, KEY, KEY)
    table = write("t.csv", TWO.write_csv())
    run = cli("ask", table, "--url", server.url, "--out", tmp_path / "o.csv", "--json")
    assert (len(run.json["failed"]), {h["Authorization"] for h in server.headers}) == (1, {f"Bearer {KEY}"})
    files = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert KEY not in "".join([run.out, run.err, *files])
    for status in (301, 302, 303, 307, 308):
        server.script = [(status, {}, [("Location", other.url + "/chat/completions")])]
        assert "redirect" in cli("ask", table, "--url", server.url).err
    assert other.headers == []
    monkeypatch.setenv("DISSENSUS_API_KEY", KEY + "\nmore")
    run = cli("ask", table, "--url", server.url)
    assert (run.code, KEY in run.err) == (2, False)


def test_there_is_no_default_address_and_a_bad_one_is_refused(mocks, cli, write):
    table, port = write("t.csv", TWO.write_csv()), mocks().server_port
    assert cli("ask", table).code == 2
    for url in (
        f"127.0.0.1:{port}",
        table.as_uri(),
        f"http://me:{KEY}@127.0.0.1:{port}",
        "http://127.0.0.1:x",
    ):
        run = cli("ask", table, "--url", url)
        assert (run.code, KEY in run.err) == (2, False)


def test_a_real_server_with_a_small_model(tmp_path, monkeypatch):
    monkeypatch.setenv("DISSENSUS_CACHE", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    model, url = "HuggingFaceTB/SmolLM2-135M-Instruct", f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", model, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    texts = [
        "I love this rice.",
        "What a wonderful harvest!",
        "I hate this rain.",
        "The prices are terrible.",
    ]
    rows = pl.DataFrame({"text": texts, "label": ["positive"] * 2 + ["negative"] * 2})
    with subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}) as server:
        try:
            for _ in range(1500):
                assert server.poll() is None
                with suppress(OSError), urlopen(f"{url}/health"):
                    break
                time.sleep(0.2)
            found = ask(rows, url, model=model, limit=2, setting="max_tokens=12")
        finally:
            server.terminate()
    assert (found.failed, found.items) == ([], 2)
    assert set(found.frame["label"]) <= {"positive", "negative"}
    assert ask(rows, url, model=model, limit=2, setting="max_tokens=12").cached == 2
