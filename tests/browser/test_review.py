"""The review page in Chromium, from PDFs to a spreadsheet, with the real models."""

import re
import unittest
from pathlib import Path

import openpyxl
from playwright.sync_api import Page, Route, expect

from annotating import StudyCase, press

QUESTION = "Who pays for repairs?"
CLAUSES = [
    "The rent of flat {n} is due on the first day of each month.",
    "A deposit of {n}00 pounds is held by the agent until the keys are returned.",
    "Either side may end this lease with {n} weeks of notice in writing.",
]
REPAIRS = "The tenant pays for all repairs to flat {n}."
PETS = "One dog or cat may live in flat {n}."
LEASES = 15
PATIENCE_MS = 120_000


class Review(StudyCase):
    pdfs: list[bytes]

    @classmethod
    def setUpClass(cls) -> None:
        """Every lease has two pages. The odd ones have the clause on repairs, on their second."""
        super().setUpClass()
        page, cls.pdfs = cls.browser.new_page(), []
        for n in range(1, LEASES + 1):
            first = "".join(f"<p>{clause}</p>" for clause in CLAUSES)
            second = f"<p style='break-before: page'>{PETS}</p><p>{REPAIRS * (n % 2)}</p>"
            page.set_content((first + second).format(n=n))
            cls.pdfs.append(page.pdf())
        page.close()

    def setUp(self) -> None:
        super().setUp()
        (self.folder / "leases").mkdir()
        for n, pdf in enumerate(self.pdfs, 1):
            (self.folder / "leases" / f"lease-{n:02}.pdf").write_bytes(pdf)
        self.page.set_viewport_size({"width": 1366, "height": 650})
        self.link = self.review(0)
        self.page.goto(self.link)
        self.page.fill("#question", QUESTION)
        press(self.page, "Enter")
        wait_for_cells(self.page)

    def review(self, port: int) -> str:
        self.server = self.enterContext(self.start("review", "leases", "--port", str(port)))
        self.addCleanup(self.server.kill)
        assert self.server.stdout
        return self.server.stdout.readline().strip()

    def answers(self) -> list[str]:
        return [answer for (answer,) in self.sql("SELECT answer FROM answers ORDER BY number")]

    def assert_spreadsheet_equals_page(self, path: Path) -> None:
        shown = self.page.locator("#grid tbody tr").evaluate_all(
            """(rows) => rows.map((row) => [row.cells[0].title, ...[...row.cells].slice(1).map(
                (cell) => [...cell.querySelectorAll('.line')].map((it) => it.textContent).join('\\n')
            )])"""
        )
        with path.open("rb") as file:
            rows = list(openpyxl.load_workbook(file)["Answers"].values)
        self.assertEqual([[cell or "" for cell in row] for row in rows[1:]], shown)

    def test_by_mouse_from_pdfs_to_a_spreadsheet(self) -> None:
        page = self.page
        expect(page.locator("#cell-0-0")).to_contain_text(REPAIRS.format(n=1) + " [p. 2]")
        expect(page.locator("#cell-1-0")).to_contain_text("No answer")
        page.click("#cell-0-0")
        expect(page.locator("#passage header")).to_contain_text("lease-01.pdf · p. 2")
        page.get_by_role("button", name="Accept").click()
        expect(page.locator("#passage header")).to_contain_text("Confirmed")
        page.locator("#passage").get_by_role("button", name="Next").click()
        page.locator("#passage").get_by_text("A deposit of 200").click()
        page.get_by_role("button", name="Use this sentence").click()
        expect(page.locator("#passage .marked")).to_contain_text("A deposit of 200")
        page.get_by_role("button", name="Close").click()

        page.fill("#question", "=Are <b>pets</b> allowed?")
        page.get_by_role("button", name="Ask", exact=True).click()
        wait_for_cells(page, column=1)
        expect(page.locator("#grid thead p").last).to_have_text("=Are <b>pets</b> allowed?")
        page.click("#head-0-1")
        page.select_option("#show", "confirmed")
        expect(page.locator("#grid tbody tr")).to_have_count(2)
        page.select_option("#show", "all")
        expect(page.locator("#grid tbody tr")).to_have_count(LEASES)
        with page.expect_download() as download:
            page.click("#download")
        self.assertEqual(download.value.suggested_filename, "leases.xlsx")
        self.assert_spreadsheet_equals_page(download.value.path())
        page.click("#save")
        expect(page.locator("#notice")).to_contain_text("review-model")
        self.assertIn(QUESTION, self.aspectnews("ask", "leases", "--model", "review-model"))

    def test_by_keyboard_alone(self) -> None:
        page = self.page
        tab_to(page, "cell-0-0")
        press(page, "ArrowDown", "ArrowDown", "Enter")
        expect(page.locator("#passage .marked")).to_contain_text("repairs to flat 3")
        decide(page, "n")
        expect(page.locator("#passage .rejected")).to_contain_text("repairs to flat 3")
        decide(page, "u")
        decide(page, "d")
        press(page, "Escape")
        expect(page.locator("#cell-2-0")).to_be_focused()
        expect(page.locator("#cell-2-0")).to_contain_text("No answer · ✓ Confirmed")

        tab_to(page, "head-0-0", "Shift+Tab")
        press(page, "Enter")
        for _ in range(10):
            decide(page, "y" if "repairs" in page.inner_text("#lesson .marked") else "n")
        expect(page.locator(".record")).to_contain_text(re.compile(r"11 answers.*of your last 10"))
        press(page, "Escape")
        expect(page.locator("#grid .cell:focus")).to_have_count(1)
        tab_to(page, "download", "Shift+Tab")
        with page.expect_download() as download:
            press(page, "Enter")
        self.assert_spreadsheet_equals_page(download.value.path())

    def test_a_lost_reply_two_tabs_and_a_kill_lose_and_double_nothing(self) -> None:
        page, other = self.page, self.browser.new_page()
        self.addCleanup(other.close)
        other.goto(self.link)

        def lose_the_reply(route: Route) -> None:
            route.fetch()
            route.abort()

        for row, key in enumerate("yd"):
            page.click(f"#cell-{row}-0")
            page.wait_for_selector("#passage .pointed")
            decide(page, key)
            press(page, "Escape")
        page.route("**/change", lose_the_reply, times=1)
        decide(page, "u")
        self.assertEqual(self.answers(), ["yes", "silent", "withdrawn"])
        expect(other.locator("#grid .confirmed")).to_have_count(1)

        self.server.kill()
        self.server.wait()
        expect(page.locator("#notice")).to_contain_text("cannot be reached")
        self.assertEqual(self.review(int(self.link.split(":")[2].split("/")[0])), self.link)
        expect(page.locator("#notice")).to_be_empty(timeout=PATIENCE_MS)
        page.reload()
        wait_for_cells(page)
        expect(page.locator("#cell-0-0")).to_contain_text("Confirmed")
        self.assertEqual(len(self.answers()), 3)
        self.complaints[:] = [it for it in self.complaints if "net::ERR" not in it]

    def test_nothing_spills_over_on_a_phone(self) -> None:
        page = self.page
        page.set_viewport_size({"width": 390, "height": 750})
        spills = "(it) => it.scrollWidth > it.clientWidth"
        self.assertFalse(page.locator("html").evaluate(spills))
        for opener, frame in ("#cell-0-0", "#passage"), ("#head-0-0", "#lesson"):
            page.click(opener)
            expect(page.locator(f"{frame} .primary")).to_be_in_viewport(ratio=1)
            self.assertFalse(page.locator(frame).evaluate(spills))
            press(page, "Escape")


def wait_for_cells(page: Page, column: int = 0) -> None:
    last = f'body[data-ready="true"] #cell-{LEASES - 1}-{column}'
    page.wait_for_selector(last, timeout=PATIENCE_MS)


def decide(page: Page, key: str) -> None:
    """Returns when the page shows the result."""
    with page.expect_response(lambda response: response.url.endswith("/change")):
        press(page, key)
    page.wait_for_selector("body:not([aria-busy])")


def tab_to(page: Page, name: str, key: str = "Tab") -> None:
    for _ in range(30):
        if page.evaluate("document.activeElement.id") == name:
            return
        press(page, key)
    raise AssertionError(f"{key} does not lead to {name}")


if __name__ == "__main__":
    unittest.main()
