"""The item page on a small laptop and on a phone, with wordy tasks and other scripts.

ASPECTNEWS_BINARY names the binary. The answers are scripted test data.
"""

from playwright.sync_api import FloatRect, expect

from annotating import ONE_EACH, StudyCase, begin, press, submit

PROMPT = "what buyers of the product should do, and by when, " * 5
INSTRUCTIONS = "Read the whole notice before you choose anything. " * 14
WORDY = f"instructions = '{INSTRUCTIONS}'\n{ONE_EACH}"
LONG_TEXT = " ".join(f"This is sentence number {at} of a long notice." for at in range(40))


class Screens(StudyCase):
    def serve_wordy(self, width: int, height: int) -> dict[str, str]:
        """A link for each of rate, pin and refine."""
        people = "[people]\nrate = 'rate'\npin = 'pin'\nrefine = 'refine'"
        self.write_study(f"workflow = 'rate, pin-refine'\n{WORDY}{people}", LONG_TEXT)
        file = self.folder / "study.toml"
        file.write_text(file.read_text().replace("<i>anything</i>", PROMPT))
        self.page.set_viewport_size({"width": width, "height": height})
        return self.serve("study.toml", people=3)

    def pin_the_first_sentence(self, link: str) -> None:
        begin(self.page, link)
        press(self.page, "s", "Enter")
        submit(self.page)

    def box(self, selector: str) -> FloatRect:
        box = self.page.locator(selector).first.bounding_box()
        assert box, selector
        return box

    def assert_in_view(self, *selectors: str) -> None:
        for selector in selectors:
            expect(self.page.locator(selector).first).to_be_in_viewport(ratio=0.99)

    def test_a_wordy_task_leaves_the_scale_and_the_summary_box_whole_on_a_laptop(self) -> None:
        links = self.serve_wordy(1366, 650)
        begin(self.page, links["rate"])
        self.assert_in_view(".prompt", ".scale", ".row", ".primary")
        self.pin_the_first_sentence(links["pin"])
        begin(self.page, links["refine"])
        press(self.page, "x", "Enter")
        self.assert_in_view("textarea", ".primary")
        self.assertGreater(self.box("textarea")["height"], 120)

    def test_on_a_phone_the_task_comes_first_and_buttons_fit_a_finger(self) -> None:
        begin(self.page, self.serve_wordy(390, 740)["rate"])
        tops = [self.box(part)["y"] for part in [".prompt", ".guide", ".scale", ".row"]]
        self.assertEqual(tops, sorted(tops))
        self.assert_in_view(".prompt", ".primary")
        for button in [".option", ".primary", ".skip"]:
            box = self.box(button)
            self.assertGreaterEqual(min(box["width"], box["height"]), 44, button)

    def test_on_a_phone_instructions_fold_once_seen_unless_they_are_opened_again(self) -> None:
        page = self.page
        begin(page, self.serve_wordy(390, 740)["rate"])
        instructions = page.locator(".brief .prose")
        expect(instructions).to_be_visible()
        press(page, "3", "Enter")
        expect(instructions).to_be_hidden()
        self.assert_in_view(".review li")
        page.click(".brief summary")
        press(page, "Escape")
        page.wait_for_selector("[data-phase=rate]")
        expect(instructions).to_be_visible()

    def test_on_a_phone_a_justification_box_stays_where_it_was_tapped(self) -> None:
        links = self.serve_wordy(390, 740)
        self.pin_the_first_sentence(links["pin"])
        begin(self.page, links["refine"])
        self.page.click(".reason input")
        self.page.keyboard.type("Why")
        self.page.evaluate("document.activeElement.blur()")
        self.page.click(".reason input")
        self.assert_in_view(".reason input:focus")

    def test_a_rater_sees_the_instructions_and_how_many_items_are_left(self) -> None:
        self.begin_alone("workflow = 'rate'\ninstructions = 'Be <b>strict</b>.'", *["One two."] * 3)
        expect(self.page.get_by_text("Be <b>strict</b>.")).to_be_visible()
        for left in [3, 2, 1]:
            expect(self.page.locator("#left")).to_have_text(f"about {left} left")
            press(self.page, "3", "Enter")
            submit(self.page)
        expect(self.page.locator("#left")).to_have_count(0)

    def test_a_double_click_marks_a_word(self) -> None:
        self.begin_alone("workflow = 'highlight'", "One two three.")
        self.page.locator(".word").nth(1).dblclick()
        expect(self.page.locator(".chips span")).to_have_text(["two"])

    def test_arrows_follow_the_screen_in_arabic_and_letters_work_on_its_keyboard(self) -> None:
        words = ["ذهب", "الولد", "إلى", "المدرسة"]
        self.begin_alone("workflow = 'highlight'", " ".join(words))
        press(self.page, "ArrowLeft", "ArrowLeft", "Shift+ArrowRight", "Space")
        expect(self.page.locator(".chips span")).to_have_text([" ".join(words[1:3])])
        self.page.dispatch_event(".markable", "keydown", {"key": "س", "code": "KeyS"})
        expect(self.page.locator(".chips span")).to_have_text([" ".join(words)])
