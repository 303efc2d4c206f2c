"""The pages of `annotate` with awkward text, mishaps and a stand-in for Mechanical Turk.

ASPECTNEWS_BINARY names the binary. The answers are scripted test data.
"""

import csv
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

from annotating import ONE_EACH, StudyCase, begin, drag, press, submit

FAMILY = "\U0001f469\u200d\U0001f469\u200d\U0001f467"
AWKWARD = f"\U0001d4b3 and {FAMILY} had cafe\u0301 crème \U0001f44d\U0001f3fd. Then שלום came."
MARKUP = '</script><img class="injected" src="x" onerror="console.log(1)"> &amp; ${item}'


class Pages(StudyCase):
    def assert_shows_markup_as_text(self, selector: str) -> None:
        expect(self.page.locator(selector).first).to_contain_text(MARKUP)
        expect(self.page.locator(".injected, .prompt i")).to_have_count(0)

    def test_spans_made_by_key_and_mouse_stay_right_with_emoji_accents_and_overlaps(self) -> None:
        self.write_study(f"workflow = 'pin-refine'\npeople = 2\n{ONE_EACH}", AWKWARD)
        links = self.serve("study.toml", people=2)
        page = self.page
        begin(page, links["annotator-1"])
        press(page, "ArrowRight", "ArrowRight", "Space")
        press(page, "ArrowRight", "ArrowRight", "Shift+ArrowRight", "Space")
        drag(page, 6, 5)
        press(page, "ArrowDown", "s", "Delete", "ArrowRight", "Space")
        expected = [FAMILY, "cafe\u0301 crème \U0001f44d\U0001f3fd", "שלום"]
        expect(page.locator(".chips span")).to_have_text(expected)
        press(page, "Enter")
        submit(page)
        spans = self.sql("SELECT span_start, span_end, text FROM study_spans")
        self.assertEqual([AWKWARD[start:end] for start, end, _ in spans], expected)
        self.assertEqual([text for _, _, text in spans], expected)

        begin(page, links["annotator-2"])
        expect(page.locator(".reason q")).to_have_text(expected)
        self.assertEqual("".join(page.locator(".marked").all_text_contents()), "".join(expected))

    def test_markup_in_documents_and_answers_shows_as_text(self) -> None:
        (self.folder / "gold.csv").write_text(f"id,unit\nd0,{MARKUP}\n")
        workflows = "workflow = 'rate, pin-refine, judge'\npeople = 3\ngold = 'gold.csv'\n"
        self.write_study(f"{workflows}title = '{MARKUP}'\n{ONE_EACH}", f"See {MARKUP} here.")
        links = self.serve("study.toml", people=4)
        page = self.page
        for name, key, part in [("annotator-1", "s", ".text"), ("annotator-2", "3", ".label")]:
            begin(page, links[name])
            self.assert_shows_markup_as_text(part)
            press(page, key, "Enter")
            self.assert_shows_markup_as_text(".review li")
            submit(page)
        begin(page, links["annotator-3"])
        self.assert_shows_markup_as_text(".reason q")
        page.keyboard.insert_text(MARKUP)
        press(page, "Enter")
        self.assert_shows_markup_as_text(".chips small")
        page.keyboard.insert_text(f"={MARKUP}")
        submit(page, "Control+Enter")
        begin(page, links["judge-1"])
        for part in ["blockquote", ".row:nth-child(2)", ".side .text", "h1"]:
            self.assert_shows_markup_as_text(part)
        page.goto(links["owner"])
        self.assert_shows_markup_as_text("h1")
        sheet = self.aspectnews("sql", "SELECT summary FROM study_summaries", "--format", "csv")
        self.assertEqual(list(csv.reader(sheet.splitlines()))[1], [f"'={MARKUP}"])

    def test_work_outlives_a_reload_and_a_killed_server(self) -> None:
        self.write_study(f"workflow = 'highlight'\npeople = 1\n{ONE_EACH}", "One two. Three.")
        link = self.serve("study.toml", people=1)["annotator-1"]
        page = self.page
        begin(page, link)
        press(page, "s", "Enter", "Control+Enter")
        expect(page.get_by_role("alert")).to_have_text("Write the summary first.")
        page.keyboard.type("Half")
        page.reload()
        expect(page.locator("textarea:focus")).to_have_value("Half")
        press(page, "Escape")
        expect(page.locator(".chips span")).to_have_text(["One two"])
        press(page, "Enter")

        self.server.kill()
        self.server.wait()
        press(page, "Control+Enter")
        expect(page.get_by_role("alert")).to_contain_text("Your work is still here")
        self.assertIn("ERR_CONNECTION_REFUSED", self.complaints.pop())
        self.serve("study.toml", people=1, port=urlsplit(link).port or 0)
        submit(page, "Control+Enter")
        self.assertEqual(self.sql("SELECT summary FROM study_summaries"), [("Half",)])

    def test_keys_still_work_after_a_click_and_a_held_enter_submits_nothing(self) -> None:
        self.write_study(f"workflow = 'rate'\npeople = 1\n{ONE_EACH}", "One two. Three four.")
        page = self.page
        begin(page, self.serve("study.toml", people=1)["annotator-1"])
        for elsewhere, key in [("h1", "2"), (".guide", "3")]:
            page.click(elsewhere)
            press(page, key)
        for _ in range(3):
            page.keyboard.down("Enter")
        page.keyboard.up("Enter")
        self.assertEqual(self.sql("SELECT status FROM study_items"), [("open",)])
        submit(page)
        self.assertEqual(self.sql("SELECT rating FROM study_ratings"), [(2,), (3,)])

    def test_a_click_that_follows_at_once_does_not_act_on_the_next_item(self) -> None:
        self.write_study(f"workflow = 'rate'\npeople = 1\n{ONE_EACH}", *["One two."] * 3)
        page = self.page
        begin(page, self.serve("study.toml", people=1)["annotator-1"])
        # The clock stands still, so the clicks are a double click however slow the machine is.
        page.evaluate("() => { const now = performance.now(); performance.now = () => now; }")
        page.click("button.skip")
        press(page, "y")
        page.wait_for_selector('#app[data-item="1"]')
        page.click("button.skip")
        press(page, "3", "Enter")
        submit(page)
        statuses = self.sql("SELECT status FROM study_items")
        self.assertEqual(statuses, [("skipped",), ("answered",), ("open",)])

    def test_pages_fit_a_phone(self) -> None:
        links = self.serve("--example", people=13)
        self.page.set_viewport_size({"width": 360, "height": 740})
        self.page.emulate_media(color_scheme="dark")
        for name in ["rater-1", "pinner-1", "writer-1", "owner"]:
            if name == "owner":
                self.page.goto(links[name])
            else:
                begin(self.page, links[name])
            self.photograph(f"phone-{name}", whole=True)
            self.assertEqual(self.page.evaluate("document.documentElement.scrollWidth"), 360, name)

    def test_a_page_of_another_origin_cannot_act_with_a_link(self) -> None:
        self.write_study(f"workflow = 'rate'\npeople = 1\n{ONE_EACH}", "One two.")
        link = self.serve("study.toml", people=1)["annotator-1"]
        html = f'<form method="post" action="{link}/next"><button>Go</button></form>'
        other = self.stand_in(f'{html}<a href="{link}">A link, as in a mail</a>', [])
        self.page.goto(other)
        self.page.click("button")
        expect(self.page.locator("body")).to_have_text("Requests from other sites are refused.")
        self.page.goto(other)
        self.page.click("a")
        expect(self.page.locator(".pause button")).to_contain_text("Start")
        self.assertEqual(self.sql("SELECT * FROM study_items"), [])
        self.complaints[:] = [each for each in self.complaints if "status of 40" not in each]

    def test_an_exported_batch_is_answered_and_its_results_come_back(self) -> None:
        self.write_study(f"workflow = 'highlight'\n{ONE_EACH}", f"{AWKWARD} See {MARKUP} here.")
        self.aspectnews("annotate", "study.toml", "--export", "turk", "--output", "batch")
        [row] = csv.DictReader((self.folder / "batch/items.csv").read_text().splitlines())
        template = (self.folder / "batch/template.html").read_text(encoding="utf-8")
        posts: list[dict[str, str]] = []
        site = self.stand_in("<!doctype html>" + template.replace("${item}", row["item"]), posts)
        page = self.page
        for assignment in ["ASSIGNMENT_ID_NOT_AVAILABLE", "A1"]:
            page.goto(f"{site}/?{urlencode({'assignmentId': assignment, 'turkSubmitTo': site})}")
            self.assert_shows_markup_as_text(".text")
            press(page, "ArrowRight", "ArrowRight", "Space", "Enter")
            page.keyboard.insert_text(AWKWARD)
            press(page, "Control+Enter")
            page.wait_for_selector("#thanks, [role=alert]:has-text('preview')")
        [post] = posts
        self.assertEqual((post["path"], post["assignmentId"]), ("/mturk/externalSubmit", "A1"))

        with (self.folder / "results.csv").open("w", encoding="ascii", newline="") as file:
            header = ["AssignmentId", "WorkerId", "Input.item", "Answer.answer"]
            csv.writer(file).writerows([header, ["A1", "W1", row["item"], post["answer"]]])
        printed = self.aspectnews("annotate", "study", "--import", "results.csv")
        self.assertEqual(printed, "results.csv: 1 answered\n")
        stored = self.sql("SELECT summary, text FROM study_summaries JOIN study_spans USING (item)")
        self.assertEqual(stored, [(AWKWARD, FAMILY)])
