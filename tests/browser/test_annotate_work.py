"""No work of an annotator is lost, and none is sent by accident.

ASPECTNEWS_BINARY names the binary. The answers are scripted test data.
"""

from playwright.sync_api import Route, expect

from annotating import ONE_EACH, StudyCase, begin, drag, press, submit

TEXT = "One two. Three four."


class Work(StudyCase):
    def reopen(self, link: str) -> None:
        self.page.close()
        self.page = self.new_tab()
        self.page.goto(link)

    def statuses(self) -> list[str]:
        return [status for (status,) in self.sql("SELECT status FROM study_items")]

    def test_spans_and_a_summary_outlive_a_closed_tab_until_they_are_sent(self) -> None:
        link = self.begin_alone("workflow = 'highlight'", TEXT)
        press(self.page, "s", "Enter")
        self.page.keyboard.type("Half")
        self.reopen(link)
        expect(self.page.locator("textarea:focus")).to_have_value("Half")
        submit(self.page, "Control+Enter")
        stored = self.sql("SELECT summary, text FROM study_summaries JOIN study_spans USING (item)")
        self.assertEqual(stored, [("Half", "One two")])
        self.assertNotIn("Half", self.page.evaluate("JSON.stringify(localStorage)"))

    def test_ratings_can_be_sent_after_the_item_went_to_someone_else(self) -> None:
        self.write_study(f"workflow = 'rate'\nreclaim_minutes = 0.00001\n{ONE_EACH}", TEXT)
        links = self.serve("study.toml", people=2)
        begin(self.page, links["annotator-1"])
        press(self.page, "2", "3")
        begin(self.page, links["annotator-2"])
        expect(self.page.locator('.row[data-value="0"]')).to_have_count(2)
        self.reopen(links["annotator-1"])
        expect(self.page.locator("#receipt")).to_contain_text("went to someone else")
        press(self.page, "Enter")
        submit(self.page)
        stored = self.sql("SELECT status, answer FROM study_items WHERE item = 0")
        self.assertEqual(stored, [("late", '{"ratings":[2,3]}')])

    def test_a_browser_that_keeps_nothing_asks_before_the_tab_is_closed(self) -> None:
        self.page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
        self.begin_alone("workflow = 'rate'", TEXT)
        press(self.page, "2")
        with self.page.expect_event("dialog") as asked:
            self.page.close(run_before_unload=True)
        self.assertEqual(asked.value.type, "beforeunload")
        asked.value.accept()

    def test_extra_enters_send_nothing_and_choosing_nothing_takes_a_yes(self) -> None:
        self.write_study(f"workflow = 'rate, pin-refine'\n{ONE_EACH}", TEXT)
        links = self.serve("study.toml", people=2)
        for name in ["annotator-1", "annotator-2"]:
            begin(self.page, links[name])
            press(self.page, *["Enter"] * 7)
            expect(self.page.get_by_role("dialog")).to_contain_text("You chose nothing")
            self.assertEqual(self.statuses()[-1], "open")
            press(self.page, "y")
            self.page.wait_for_selector("[data-phase=confirm]")
            submit(self.page)
        answers = self.sql("SELECT answer FROM study_items WHERE status = 'answered'")
        self.assertEqual(answers, [('{"spans":[]}',), ('{"ratings":[0,0]}',)])

    def test_skip_asks_first_and_undoing_it_brings_the_work_back(self) -> None:
        self.begin_alone("workflow = 'baseline'", TEXT, TEXT)
        page = self.page
        page.keyboard.type("Mine")
        page.dblclick("button.skip")
        page.get_by_role("button", name="Keep working").click()
        self.assertEqual(self.statuses(), ["open"])
        # Past the time within which a second click is taken for half of a double click.
        page.evaluate(
            "() => { const later = performance.now() + 1000; performance.now = () => later; }"
        )
        page.click("button.skip")
        page.get_by_role("button", name="Skip it").click()
        page.wait_for_selector('#app[data-item="1"]')
        expect(page.locator("textarea")).to_have_value("")
        page.get_by_role("button", name="Undo").click()
        expect(page.locator("textarea:focus")).to_have_value("Mine")
        submit(page, "Control+Enter")
        self.assertEqual(self.statuses(), ["answered", "withdrawn", "open"])

    def judged_study(self, judges: int) -> dict[str, str]:
        """One summary is written, and has three gold units to be judged against."""
        (self.folder / "gold.csv").write_text("id,unit\nd0,One\nd0,two\nd0,Three\n")
        keys = f"people = 1\nannotators = 1\njudges = {judges}\ngold = 'gold.csv'"
        self.write_study(f"workflow = 'baseline, judge'\n{keys}", TEXT)
        links = self.serve("study.toml", people=1 + judges)
        begin(self.page, links["annotator-1"])
        self.page.keyboard.type("All of it.")
        submit(self.page, "Control+Enter")
        return links

    def test_in_settling_a_key_moves_to_the_next_disputed_row(self) -> None:
        links = self.judged_study(judges=2)
        for judge, marks in [("judge-1", "yyyy0y"), ("judge-2", "nyyy0n")]:
            begin(self.page, links[judge])
            self.page.keyboard.type(marks)
            submit(self.page)
        self.page.keyboard.type("yn")
        submit(self.page)
        verdict = self.sql("SELECT intent, unit_recall, fluent FROM study_summaries")
        self.assertEqual(verdict, [(True, 100, False)])

    def test_settling_opens_with_the_first_disputed_row_in_sight(self) -> None:
        self.page.set_viewport_size({"width": 1366, "height": 450})
        links = self.judged_study(judges=2)
        for judge, marks in [("judge-1", "yyyy0y"), ("judge-2", "yyyy0n")]:
            begin(self.page, links[judge])
            self.page.keyboard.type(marks)
            submit(self.page)
        expect(self.page.locator(".disputed:focus")).to_be_in_viewport(ratio=0.99)

    def test_a_count_of_two_digits_is_recorded_and_one_of_three_is_refused(self) -> None:
        begin(self.page, self.judged_study(judges=1)["judge-1"])
        self.page.keyboard.type("yyyy123")
        press(self.page, "ArrowDown", "y", "Enter")
        expect(self.page.get_by_role("alert")).to_contain_text("from 0 to 99")
        self.page.keyboard.type("12n")
        submit(self.page)
        self.assertEqual(self.sql("SELECT extra, fluent FROM study_judgments"), [(12, False)])

    def test_a_span_starts_with_a_numbers_sign_or_point(self) -> None:
        self.begin_alone("workflow = 'highlight'", "It hit -25 and rose .75% in 10-12 days.")
        for first, last in [(2, 2), (5, 6), (9, 10)]:
            drag(self.page, first, last)
        press(self.page, "Enter", "x")
        submit(self.page, "Control+Enter")
        self.assertEqual(
            self.sql("SELECT text FROM study_spans"), [("-25",), (".75%",), ("12 days",)]
        )

    def test_a_hanging_save_says_so_and_can_be_sent_again(self) -> None:
        page = self.page
        page.clock.install()
        self.begin_alone("workflow = 'baseline'", TEXT)
        hanging: list[Route] = []
        page.route("**/answer", lambda route: hanging.append(route), times=1)
        page.keyboard.type("Mine")
        press(page, "Control+Enter")
        expect(page.get_by_role("alert")).not_to_be_empty()
        page.keyboard.type(" and what would never be sent")
        page.clock.fast_forward(5000)
        expect(page.get_by_role("alert")).to_contain_text("slow to answer")
        page.clock.fast_forward(20000)
        expect(page.get_by_role("alert")).to_contain_text("Your work is still here")
        expect(page.locator("textarea:focus")).to_have_value("Mine")
        submit(page, "Control+Enter")
        self.assertEqual(self.sql("SELECT summary FROM study_summaries"), [("Mine",)])

    def test_a_proxys_own_reply_is_never_shown_or_taken_for_a_receipt(self) -> None:
        self.begin_alone("workflow = 'baseline'", TEXT)
        page = self.page
        replies = [(502, "html", "<h1>Bad</h1>"), (502, "plain", "Bad"), (429, "plain", "")]
        replies.append((200, "html", "<h1>Sign in to this network</h1>"))
        unsent = iter(replies)

        def reply(route: Route) -> None:
            status, kind, body = next(unsent)
            headers = {"Content-Type": f"text/{kind}", "X-Content-Type-Options": "nosniff"}
            route.fulfill(status=status, headers=headers, body=body)

        page.route("**/answer", reply, times=len(replies))
        for _ in replies:
            page.locator("textarea:focus").press("x")
            expect(page.locator(".controls .warning")).to_be_empty()
            press(page, "Control+Enter")
            expect(page.get_by_role("alert")).to_contain_text("Your work is still here")
        self.excuse("Failed to load resource")
        submit(page, "Control+Enter")
        self.assertEqual(self.sql("SELECT summary FROM study_summaries"), [("xxxx",)])
