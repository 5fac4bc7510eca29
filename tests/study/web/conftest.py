import os
import shutil
import socket
import threading

import pytest
import uvicorn
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()


class Tab:
    """A browser with one page, and the moves of someone who works in it."""

    def __init__(self, page):
        self.page = page

    def press(self, *keys):
        for key in keys:
            self.settle()
            self.page.keyboard.press(key)
        self.settle()

    def settle(self):
        """Wait until the page has heard from the server, or asks something in a dialog."""
        self.page.locator(
            "body:not([aria-busy=true]):is([aria-busy], :not([data-mode])), dialog[open]"
        ).first.wait_for()

    def click(self, name, role="button"):
        self.settle()
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def sees(self, words):
        expect(self.page.get_by_text(words).locator("visible=true").first).to_be_visible()

    @property
    def text(self):
        self.settle()
        return self.page.locator("#item .text:not(#context)").last.text_content()

    def is_accessible(self):
        for scheme in ("dark", "light"):
            self.page.emulate_media(color_scheme=scheme)
            found = Axe().run(self.page).response["violations"]
            serious = [
                (v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
            ]
            assert serious == [], (scheme, self.page.url)


@pytest.fixture
def visit(browser, make):
    """Open a link of a study in a new browser. A page may not throw, break its policy or reach another host."""
    addresses, contexts, faults, servers = {}, [], [], []

    def address(study):
        if study not in addresses:
            listener = socket.create_server(("127.0.0.1", 0))
            server = uvicorn.Server(uvicorn.Config(study.app, log_config=None, access_log=False, ws="none"))
            servers.append((server, threading.Thread(target=server.run, args=[[listener]], daemon=True)))
            servers[-1][1].start()
            addresses[study] = f"http://127.0.0.1:{listener.getsockname()[1]}"
        return addresses[study]

    def visit(study, name=None, role=None, path=None, url=None, watch=None, **settings):
        url = url or address(study)
        contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | settings))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.on(
            "dialog",
            lambda question: question.accept() if question.type == "confirm" else faults.append("alert"),
        )
        if watch:
            page.on("response", watch)
        page.goto(url + (path or f"/join/{study.person(name, role).token}"))
        tab = Tab(page)
        tab.settle()
        return tab

    yield visit
    for context in contexts:
        context.close()
    for server, thread in servers:
        server.should_exit = True
        thread.join()
    assert faults == []
