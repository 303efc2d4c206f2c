"""A study's server, and scripted people who work through its pages."""

import json
import os
import subprocess
import tempfile
import threading
import unittest
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from playwright.sync_api import Browser, Page, expect

from browser import chromium

REPOSITORY = Path(__file__).resolve().parents[2]
SIZE = (1280, 800)
ONE_EACH = "annotators = 1\npinners = 1\njudges = 1\n"

# As long as Playwright waits for anything else. Its own 5 seconds are too few on a busy machine.
expect.set_options(timeout=30_000)


class StudyCase(unittest.TestCase):
    """Each test has a scratch folder with a store, and fails if a page complains."""

    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = cls.enterClassContext(chromium())

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith("ASPECTNEWS_")
        }
        self.complaints: list[str] = []
        self.addCleanup(lambda: self.assertEqual(self.complaints, []))
        self.context = self.browser.new_context(viewport={"width": SIZE[0], "height": SIZE[1]})
        self.addCleanup(self.context.close)
        self.page = self.new_tab()

    def new_tab(self) -> Page:
        page = self.context.new_page()
        page.on("console", lambda message: self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(error.message))
        return page

    def excuse(self, words: str) -> None:
        """Forgets the complaints that have these words, of which there must be one."""
        others = [each for each in self.complaints if words not in each]
        self.assertLess(len(others), len(self.complaints), words)
        self.complaints[:] = others

    def start(self, *arguments: str, **options: Any) -> "subprocess.Popen[str]":
        """`options` are Popen's."""
        command = [os.environ["ASPECTNEWS_BINARY"], *arguments]
        options = {"cwd": self.folder, "env": self.environment, **options}
        return subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", **options)

    def aspectnews(self, *arguments: str) -> str:
        process = self.start(*arguments)
        output, _ = process.communicate()
        self.assertEqual(process.returncode, 0, output)
        return output

    def sql(self, query: str) -> list[tuple[Any, ...]]:
        rows = json.loads(self.aspectnews("sql", query, "--format", "json"))
        return [tuple(row.values()) for row in rows]

    def serve(
        self, study: str, people: int, port: int = 0, url: str | None = None, **options: Any
    ) -> dict[str, str]:
        """The owner's link and that many others, by name."""
        flags = ["--port", str(port), *(["--url", url] if url else [])]
        self.server = self.enterContext(self.start("annotate", study, *flags, **options))
        self.addCleanup(self.server.kill)
        assert self.server.stdout
        lines = [self.server.stdout.readline().rsplit(maxsplit=1) for _ in range(people + 1)]
        return {name: link for name, link in lines}

    def write_study(self, lines: str, *texts: str) -> None:
        """study.toml, with these lines and documents."""
        rows = [json.dumps({"id": f"d{at}", "text": text}) for at, text in enumerate(texts)]
        (self.folder / "documents.jsonl").write_text("\n".join(rows))
        asks = 'aspect = "a"\nprompt = "<i>anything</i>"\ndocuments = "documents.jsonl"\n'
        (self.folder / "study.toml").write_text(asks + lines, encoding="utf-8")

    def begin_alone(self, lines: str, *texts: str) -> str:
        """Opens the first item of a study that has one person, and returns that person's link."""
        self.write_study(f"people = 1\n{ONE_EACH}{lines}", *texts)
        link = self.serve("study.toml", people=1)["annotator-1"]
        begin(self.page, link)
        return link

    def stand_in(self, html: str, posts: list[dict[str, str]]) -> str:
        """A loopback site that serves one page, and notes what is posted to it."""

        class Site(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                self.send_response(200)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.end_headers()
                self.wfile.write((html if self.command == "GET" else "<p id=thanks>ok").encode())

            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"])).decode()
                posts.append({"path": self.path, **dict(parse_qsl(body))})
                self.do_GET()

            def log_message(self, format: str, *arguments: object) -> None:
                pass

        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Site))
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    def photograph(self, name: str, whole: bool = False) -> None:
        """Saves a screenshot in the folder that SCREENSHOTS names, if any, the first time."""
        if folder := os.environ.get("SCREENSHOTS"):
            path = Path(folder) / f"{name}.png"
            if not path.exists():
                self.page.screenshot(path=path, full_page=whole)


def press(page: Page, *keys: str) -> None:
    for key in keys:
        page.keyboard.press(key)


def begin(page: Page, link: str) -> None:
    page.goto(link)
    page.wait_for_selector(".pause button:focus")
    press(page, "Enter")
    page.wait_for_selector(".item")


def submit(page: Page, key: str = "Enter") -> None:
    """Returns when the next item, or the end, is on the screen."""
    item = page.get_attribute("#app", "data-item")
    press(page, key)
    page.wait_for_selector(f'#app:not([data-item="{item}"])')


def work(page: Page, link: str, answer: Callable[[str], None]) -> int:
    """Calls `answer` with each item's task, and counts the items."""
    begin(page, link)
    count = 0
    while task := page.evaluate("document.querySelector('.item')?.dataset.task"):
        answer(task)
        count += 1
    return count


def drag(page: Page, first: int, last: int) -> None:
    """With the mouse, over the words at those places."""
    ends = page.locator(".word").evaluate_all(
        """(words, places) => places.map((at) => {
            const box = words[at].getClientRects()[0];
            return [box.x + box.width / 2, box.y + box.height / 2];
        })""",
        [first, last],
    )
    page.mouse.move(*ends[0])
    page.mouse.down()
    page.mouse.move(*ends[1])
    page.mouse.up()
