"""What an owner does with a study that people are working on, and what their page shows.

ASPECTNEWS_BINARY names the binary. The answers are scripted test data.
"""

import subprocess
from urllib.parse import urlsplit

from playwright.sync_api import expect

from annotating import ONE_EACH, StudyCase, begin, press, submit

RATE = f"workflow = 'rate'\n{ONE_EACH}"


class Owner(StudyCase):
    def rate_one(self, link: str) -> None:
        begin(self.page, link)
        press(self.page, "3", "Enter")
        submit(self.page)

    def edit(self, old: str, new: str) -> None:
        file = self.folder / "study.toml"
        self.assertIn(old, file.read_text())
        file.write_text(file.read_text().replace(old, new))

    def messages(self, status: int, *arguments: str) -> str:
        process = self.start("annotate", "study.toml", *arguments, stderr=subprocess.PIPE)
        _, messages = process.communicate()
        self.assertEqual(process.returncode, status, messages)
        return messages

    def banner(self, lines: int) -> str:
        """The first lines of what the latest server said."""
        assert self.server.stderr
        return "".join(self.server.stderr.readline() for _ in range(lines))

    def test_a_study_of_its_own_folder_starts_again(self) -> None:
        self.write_study(RATE, "One two.")
        self.edit('"documents.jsonl"', '"."')
        self.rate_one(self.serve("study.toml", people=1)["annotator-1"])
        self.server.kill()
        self.page.goto(self.serve("study.toml", people=0)["owner"])
        expect(self.page.locator(".tile span")).to_have_text("1 of 1")

    def test_an_export_or_a_failed_start_leaves_the_live_study_as_it_is(self) -> None:
        self.write_study(f"{RATE}people = ['ana', 'bo']", "One two.", "Three four.")
        link = self.serve("study.toml", people=1)["ana"]
        self.rate_one(link)
        self.edit("'ana', ", "")
        for flags in ["--analysis", "--export labels", "--export turk --output batch"]:
            self.assertIn("differs from the study file", self.messages(0, *flags.split()))
        self.assertIn("cannot listen", self.messages(1, "--port", str(urlsplit(link).port)))
        press(self.page, "3", "Enter")
        submit(self.page)
        self.assertEqual(self.sql("SELECT DISTINCT status FROM study_items"), [("answered",)])

    def test_a_start_names_the_store_and_its_answers_and_the_store_that_was_meant(self) -> None:
        self.write_study(RATE, "One two.")
        self.rate_one(self.serve("study.toml", people=1)["annotator-1"])
        here, elsewhere = self.folder.resolve(), self.folder.resolve() / "elsewhere"
        self.serve("study.toml", people=0, stderr=subprocess.PIPE)
        self.assertIn(f"the store {here}/store/: 1 answer\n", self.banner(1))

        elsewhere.mkdir()
        links = self.serve(f"{here}/study.toml", people=0, cwd=elsewhere, stderr=subprocess.PIPE)
        banner = self.banner(5)
        self.assertIn(f"the store {elsewhere}/store/: a new study\n", banner)
        self.assertIn(f"--store {here}/store", banner)
        self.page.goto(links["owner"])
        expect(self.page.locator("#location")).to_contain_text(f"{elsewhere}/store")

    def test_the_page_tells_a_pause_from_a_lack_of_people_and_keeps_removed_people(self) -> None:
        keys = "reclaim_minutes = 0.00001\npeople = ['ana', 'bo']"
        self.write_study(RATE + keys, "One two.", "Three four.")
        self.rate_one(self.serve("study.toml", people=1)["ana"])
        self.edit("'ana', ", "")
        links = self.serve("study.toml", people=1)
        begin(self.page, links["bo"])
        page = self.page
        page.goto(links["owner"])
        expect(page.locator(".notice")).to_have_count(0)
        expect(page.locator("#people tbody tr")).to_contain_text(["paused in rate", "removed"])

        self.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.get_by_label("Copy the link of bo").click()
        expect(page.get_by_label("Copy the link of bo")).to_have_text("Copied")
        self.assertEqual(page.evaluate("navigator.clipboard.readText()"), links["bo"])

    def test_a_renamed_file_is_refused_with_the_reason(self) -> None:
        self.write_study(RATE, "")
        self.edit('"documents.jsonl"', '"texts"')
        (self.folder / "texts").mkdir()
        (self.folder / "texts/old.txt").write_text("One two.")
        self.rate_one(self.serve("study.toml", people=1)["annotator-1"])
        (self.folder / "texts/old.txt").rename(self.folder / "texts/new.txt")
        refusal = self.messages(1, "--port", "0")
        self.assertIn("now under the id texts/new.txt", refusal)
        self.assertIn("ids from their paths and line numbers", refusal)
