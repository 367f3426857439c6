"""A server that can be stopped, paused and given another workspace, and a strict browser tab."""

import asyncio
import shutil
from threading import Event, Thread

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from kg.web.app import create_app
from kg.web.guard import Access
from kg.web.server import listen
from tests.conftest import unavailable

PATIENCE = 30_000  # milliseconds
PHONE = {"width": 390, "height": 700}
# With these, Chromium tries no connection of its own.
QUIET = "gpu quic background-networking component-update sync"
expect.set_options(timeout=PATIENCE)


class Site:
    def __init__(self):
        self.port, self.running = 0, Event()
        self.start(None)

    def start(self, workspace):
        """As `kg serve` does, on the same port as before and with a new key."""
        self.access = Access("secret")
        self.app = create_app(workspace, self.access)
        listener = listen("127.0.0.1", self.port)
        self.port = listener.getsockname()[1]
        config = uvicorn.Config(self._answer, log_level="error", ws="none", lifespan="off", interface="asgi3")
        self._server = uvicorn.Server(config)
        self._thread = Thread(target=self._server.run, args=[[listener]])
        self.running.set()
        self._thread.start()

    def stop(self):
        self.running.set()
        self._server.should_exit = True
        self._thread.join()

    def finish(self):
        """Wait for the requests under way, so that their workspace can be closed."""
        self.running.set()
        while self._server.server_state.tasks:
            Event().wait(0.02)

    async def _answer(self, scope, receive, send):
        while not self.running.is_set():
            await asyncio.sleep(0.02)
        await self.app(scope, receive, send)


@pytest.fixture(scope="session")
def site():
    started = Site()
    yield started
    started.stop()


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        unavailable("Chromium is not on PATH")
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET.split())]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def page(browser):
    """Fails the test on a script's error, a dialog, a crash of the server, or a request that leaves it."""
    faults = []
    with browser.new_context() as context:
        opened = context.new_page()
        opened.set_default_timeout(PATIENCE)
        opened.on("pageerror", faults.append)
        opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        opened.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        opened.on("response", lambda response: response.status == 500 and faults.append(response.url))
        yield opened
    assert faults == []


@pytest.fixture
def visit(page, site, workspace):
    """Load a page of the `workspace` fixture or of another, signed in as the rater ana."""

    def go(place, key=None, of=workspace):
        site.app.state.workspace, origin = of, f"http://127.0.0.1:{site.port}"
        page.goto(f"{origin}/health")
        saved = [["key", key or site.access.key], ["rater", "ana"]]
        page.evaluate("(saved) => saved.forEach((pair) => localStorage.setItem(...pair))", saved)
        page.goto(f"{origin}/#/{place}")

    yield go
    page.close()
    site.finish()


def votes(workspace):
    return workspace.judgments()["subject", "object", "value", "rank"].rows()


def answer(page, key):
    """Press a key that answers the question shown, and wait for what follows it."""
    asked = page.locator(".question .claim").inner_text()
    page.keyboard.press(key)
    expect(page.locator(".question h2")).not_to_have_text(asked)
    page.locator(".question h2").wait_for()


def settled(page):
    page.wait_for_selector("body:not(.saving):has(main > :not(noscript)):not(:has([aria-busy]))")
