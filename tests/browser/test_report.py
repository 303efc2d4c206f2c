"""report.html in a real browser.

ASPECTNEWS_BINARY names the binary, and ASPECTNEWS_STORE a store with one finished run that has
aosumm, ablations and two aspects to an article, such as the demo's.
"""

import json
import os
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page, expect

from browser import chromium

WIDTHS = [360, 800, 1400]
# A4 less its margins.
PAPER_WIDTH = 700
MARKUP = '</script><b id="injected">"&amp;'


def aspectnews(*arguments: str) -> str:
    command = [os.environ["ASPECTNEWS_BINARY"], *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def sql(query: str, *options: str) -> list[Any]:
    """Each row's first column."""
    rows = json.loads(aspectnews("sql", query, "--format", "json", *options))
    return [next(iter(row.values())) for row in rows]


def sentences_of(article: str) -> list[str]:
    return sql(f"SELECT text FROM eval_sentences WHERE article_id = '{article}' ORDER BY position")


def report_of(*options: str) -> Path:
    [folder] = sql("SELECT folder FROM steps WHERE stage = 'report'", *options)
    return max(Path(folder).glob("files-*/report.html"), key=lambda path: path.stat().st_mtime)


def boxes_of(page: Page, selector: str) -> list[Any]:
    return list(
        page.locator(selector).evaluate_all(
            "all => all.map(it => ({text: it.textContent, ...it.getBoundingClientRect().toJSON()}))"
        )
    )


class Report(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = cls.enterClassContext(chromium())

    def open(
        self, width: int, report: Path | None = None, scheme: Literal["light", "dark"] = "light"
    ) -> Page:
        """The test fails if the page complains, or asks for anything but itself."""
        address = (report or report_of()).resolve().as_uri()
        page = self.browser.new_page(viewport={"width": width, "height": 900}, color_scheme=scheme)
        complaints: list[str] = []
        requests: set[str] = set()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("request", lambda request: requests.add(request.url))
        self.addCleanup(self.assertEqual, (complaints, requests), ([], {address}))
        self.addCleanup(page.close)
        page.goto(address)
        return page

    def assert_fits(self, page: Page, width: int) -> None:
        self.assertEqual(page.evaluate("document.documentElement.scrollWidth"), width)

    def assert_apart(self, boxes: list[Any]) -> None:
        for one, other in combinations(boxes, 2):
            across = min(one["right"], other["right"]) - max(one["left"], other["left"])
            down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
            # A line of text is taller than its letters.
            self.assertFalse(across > 1 and down > one["height"] / 4, (one, other))

    def assert_shows(self, page: Page, article: str, aspect: str) -> None:
        """In the menu, the buttons and the table alike."""
        expect(page.locator("#article :checked")).to_contain_text(f"{article}: ")
        expect(page.locator("#aspects [aria-pressed=true]")).to_have_text(aspect)
        expect(page.locator("#sentences tbody .sentence")).to_have_text(sentences_of(article))

    def test_no_table_is_cut_on_a_screen_or_in_print(self) -> None:
        cut = """all => all.filter(it => it.scrollWidth > it.clientWidth + 1)
            .map(it => it.closest('article, section').querySelector('h2, h3').textContent)"""
        page = self.open(1280)
        page.get_by_label("ablations", exact=True).check()
        for width in [*WIDTHS, 390, 600, 1280, PAPER_WIDTH]:
            with self.subTest(width=width):
                page.set_viewport_size({"width": width, "height": 900})
                page.emulate_media(media="print" if width == PAPER_WIDTH else "screen")
                self.assertEqual(page.locator(".scroll, th, td").evaluate_all(cut), [])
                self.assert_fits(page, width)

    def test_a_phone_names_the_group_and_the_column_of_each_figure(self) -> None:
        table = self.open(390).locator("#results table").first
        row = table.locator("tbody tr").first
        expect(row.locator(".group:visible")).to_have_text(["F1", "Keyword sensitivity"])
        labels = row.locator("td:has(.value)").evaluate_all(
            "all => all.map(it => JSON.parse(getComputedStyle(it, '::before').content))"
        )
        self.assertEqual(labels, table.locator("[scope=col]").all_text_contents()[1:])

    def test_no_two_tags_overlap_on_a_phone(self) -> None:
        page = self.open(390)
        page.get_by_label("ablations", exact=True).check()
        for index in range(page.locator("#article option").count()):
            page.locator("#article").select_option(index=index)
            tags = boxes_of(page, "#sentences .rank:visible")
            self.assertGreater(len(tags), 20)
            self.assert_apart(tags)

    def test_each_plot_shows_once_with_labels_that_can_be_read(self) -> None:
        for width in WIDTHS:
            with self.subTest(width=width):
                page = self.open(width)
                for plot, count in [
                    ("f1-overlap", 1),
                    ("ablation-plot", 3),
                    ("loss", 1),
                    ("time", 1),
                ]:
                    expect(page.locator(f"#{plot} svg:visible")).to_have_count(count)
                boxes = boxes_of(page, "svg:visible text")
                for box in boxes:
                    self.assertTrue(
                        box["height"] >= 11 and 0 <= box["left"] < box["right"] <= width, box
                    )
                self.assert_apart(boxes)

    def test_it_follows_the_colour_scheme(self) -> None:
        lightness = """() => ['backgroundColor', 'color'].map(
            name => Number(getComputedStyle(document.body)[name].match(/\\d+/)[0]))"""
        background, text = self.open(1400).evaluate(lightness)
        self.assertGreater(background, text + 150)
        background, text = self.open(1400, scheme="dark").evaluate(lightness)
        self.assertGreater(text, background + 150)

    def test_each_link_leads_to_its_section(self) -> None:
        page = self.open(1400)
        links = page.locator("nav a").all()
        self.assertEqual(len(links), page.locator("section").count())
        for link in links:
            link.click()
            expect(page.locator(":target > h2")).to_have_text(link.inner_text())
            expect(page.locator(":target > h2")).to_be_in_viewport()

    def test_the_browser_shows_the_stores_votes_and_selections(self) -> None:
        [_, article] = sql("SELECT DISTINCT article_id FROM annotations ORDER BY 1 DESC LIMIT 2")
        for width in [360, 1400]:
            page = self.open(width)
            page.get_by_role("searchbox").fill(article)
            expect(page.locator("#place")).to_contain_text(f"1 of 1: {article}")
            rows = page.locator("#sentences tbody tr")
            self.assertEqual(rows.locator(".sentence").all_text_contents(), sentences_of(article))
            aspects = page.locator("#aspects button").all_inner_texts()
            self.assertEqual(len(aspects), 2)
            for aspect in aspects:
                page.get_by_role("button", name=aspect, exact=True).click()
                case = f"article_id = '{article}' AND aspect = '{aspect}'"
                votes = sql(
                    f"SELECT sum((rating > 0)::INT) || ' of ' || count(*) FROM annotations "
                    f"WHERE kept AND {case} GROUP BY position ORDER BY position"
                )
                self.assertEqual(rows.locator(".votes").all_text_contents(), votes)
                for system in ["keyword", "aosumm"]:
                    ranks = sql(
                        f"SELECT CASE WHEN selected THEN rank ELSE 0 END FROM predictions "
                        f"WHERE system = '{system}' AND {case} ORDER BY position"
                    )
                    marks = [row.locator(f"[data-system={system}]:visible") for row in rows.all()]
                    self.assertEqual(
                        [int(it.inner_text()) if it.count() else 0 for it in marks], ranks
                    )

    def test_the_browser_steps_sorts_and_searches(self) -> None:
        page = self.open(1400)
        place, previous = page.locator("#place"), page.get_by_label("Previous article")
        expect(previous).to_be_disabled()
        page.get_by_label("Next article").click()
        expect(place).to_contain_text("2 of")
        previous.click()
        expect(place).to_contain_text("1 of")

        ablations = page.locator("#sentences tfoot [data-system^=aosumm-r]")
        expect(ablations).to_have_count(0)
        page.get_by_label("ablations", exact=True).check()
        expect(ablations.first).to_be_visible()

        page.locator("#order").select_option(label="max's worst first")
        [lowest] = sql(
            "SELECT min(f1) FROM scores WHERE system = 'max' AND aspect = keyword_aspect"
        )
        shown = page.locator("#sentences tfoot [data-system=max]").inner_text()
        self.assertAlmostEqual(float(shown), lowest, delta=0.6)

        page.get_by_role("searchbox").fill("no article says this")
        expect(place).to_have_text("No article matches.")
        expect(page.locator("#sentences tr")).to_have_count(0)

    def test_search_matches_all_its_words_in_any_order(self) -> None:
        page = self.open(1400)
        [article] = sql("SELECT max(article_id) FROM annotations")
        first, *_, last = sentences_of(article)
        search, listed = page.get_by_role("searchbox"), page.locator("#article option")
        search.fill(f" {last.upper()}  {' '.join(reversed(first.split()))} ")
        expect(listed).to_have_text([f"{article}: {first[:80]}"])
        search.fill(f"{first} xyzzy")
        expect(listed).to_have_count(0)

    def test_back_forward_and_reload_show_the_article_that_was_chosen(self) -> None:
        page = self.open(1400)
        ids = [it.split(": ")[0] for it in page.locator("#article option").all_text_contents()]
        buttons = page.locator("#aspects button")
        steps: list[Callable[[], object]] = [
            lambda: None,
            lambda: page.locator("#article").select_option(index=1),
            buttons.last.click,
            page.locator("nav a").first.click,
            lambda: page.get_by_role("searchbox").press_sequentially(ids[-1]),
        ]
        visits = []
        for step, article in zip(steps, [ids[0], ids[1], ids[1], ids[1], ids[-1]], strict=True):
            step()
            visits.append((article, page.inner_text("#aspects [aria-pressed=true]")))
        page.goto("about:blank")
        for visit in reversed(visits):
            page.go_back()
            self.assert_shows(page, *visit)
        for visit in visits[1:]:
            page.go_forward()
            self.assert_shows(page, *visit)
            page.reload()
            self.assert_shows(page, *visit)

    def test_an_address_leads_to_its_article_and_aspect(self) -> None:
        [article] = sql("SELECT max(article_id) FROM annotations")
        [aspect] = sql(f"SELECT max(aspect) FROM annotations WHERE article_id = '{article}'")
        page = self.open(390)
        report = page.url
        address = f"{report}#{urlencode({'article': article, 'aspect': aspect})}"
        page.get_by_role("searchbox").fill(article)
        page.get_by_role("button", name=aspect, exact=True).click()
        self.assertEqual(page.url, address)
        page.get_by_role("searchbox").fill("xyzzy")
        # It is pasted first over a search that hides the article, and then in an empty tab.
        for before in [f"{report}#results", "about:blank"]:
            page.goto(before)
            page.goto(address)
            self.assert_shows(page, article, aspect)
            expect(page.locator("#article")).to_be_in_viewport()
        page.goto(f"{report}#article=100%")
        expect(page.locator("#place")).to_contain_text("This page has no article 100%.")

    def test_an_articles_f1_is_rounded_once(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # lead3 has 5 right of 12 selected and 10 votes: an F1 of 45.45, which tenths make 45.5.
        ratings = [[1, 1, 0, 1, 1], *[[1, 0, 0, 1, 0]] * 3]
        article = {"sentences": ["A.", "B.", "C.", "D.", "E."], "ratings": {"geo": ratings}}
        (folder / "rated.jsonl").write_text(json.dumps(article))
        store = ["--store", str(folder / "store")]
        rated = ["--set", f"ingest.evaluation={folder / 'rated.jsonl'}"]
        aspectnews("run", "--profile", "demo", "--systems", "lead3", *rated, *store)
        page = self.open(1400, report_of(*store))
        expect(page.locator("#sentences tfoot [data-system='lead3']")).to_have_text("45")

    def test_a_users_names_and_text_stay_text(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        sentences = [f"{MARKUP} costs $5 (or more).", "x" * 300, "Third.", "Fourth."]
        ratings = {MARKUP: [[1, 1, 0, 0]], "geo": [[0, 0, 1, 1]]}
        article = {"id": MARKUP, "domain": MARKUP, "sentences": sentences, "ratings": ratings}
        (folder / "rated.jsonl").write_text(json.dumps(article))
        (folder / "theirs.jsonl").write_text(
            json.dumps({"id": MARKUP, "aspect": MARKUP, "summary": MARKUP})
        )
        (folder / "own.toml").write_text(
            "extends = 'demo'\ningest.evaluation = 'rated.jsonl'\noutside.theirs = 'theirs.jsonl'\n"
            "aspects.geo.keywords = ['miles']\n"
            f"aspects.'{MARKUP}'.keywords = ['$5 (or', '{MARKUP}']\n"
        )
        store = ["--store", str(folder / "store")]
        aspectnews("run", "--profile", str(folder / "own.toml"), "--systems", "keyword", *store)

        page = self.open(360, report_of(*store))
        self.assert_fits(page, 360)
        expect(page.locator("#injected")).to_have_count(0)
        expect(page.locator("#results [scope=col]", has_text=MARKUP).first).to_have_text(MARKUP)
        expect(page.locator("#results [data-label]").first).to_have_attribute("data-label", MARKUP)
        expect(page.locator("#sentences tbody .sentence")).to_have_text(sentences)
        expect(page.locator("#sentences mark")).to_have_text([MARKUP, "$5 (or"])
        expect(page.locator("#written dd")).to_have_text(MARKUP)
