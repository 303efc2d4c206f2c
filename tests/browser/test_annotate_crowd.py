"""Participants from a stand-in for a recruiting site, with nginx in front of the study.

ASPECTNEWS_BINARY names the binary. The answers are scripted test data.
"""

import os
import re
import shutil
import socket
import subprocess
import time
from urllib.parse import urlsplit

from playwright.sync_api import expect

from annotating import StudyCase, press, submit

NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    limit_req_zone $binary_remote_addr zone=study:1m rate=10r/s;
    server {
        listen 127.0.0.1:PUBLIC;
        location / { limit_req zone=study burst=100 nodelay; proxy_pass http://127.0.0.1:PRIVATE; }
    }
}
"""
FIRST, SECOND = "5f0a1b2c3d4e5f6a7b8c9d01", "5f0a1b2c3d4e5f6a7b8c9d02"


def free_ports() -> tuple[int, int]:
    """Two that differ, since both are held until each is known."""
    anywhere = ("127.0.0.1", 0)
    with socket.create_server(anywhere) as one, socket.create_server(anywhere) as other:
        return one.getsockname()[1], other.getsockname()[1]


class Crowd(StudyCase):
    def serve_behind_proxy(self, crowd: str) -> None:
        """A study of two documents, each to be rated twice, with these lines under [crowd]."""
        table = f"[crowd]\nitems = 2\nconsent = 'I <b>agree</b>.'\ncode = 'C0DE'\n{crowd}"
        self.write_study(f"workflow = 'rate'\nannotators = 2\n{table}", *["One two. Three."] * 2)
        self.port, public = free_ports()
        self.url = f"http://localhost:{public}"
        self.links = self.serve("study.toml", people=1, port=self.port, url=self.url)

        settings = NGINX.replace("PUBLIC", str(public)).replace("PRIVATE", str(self.port))
        (self.folder / "nginx.conf").write_text(settings)
        nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
        assert nginx, "install nginx, as .ci/annotate does"
        command = [nginx, "-p", str(self.folder), "-c", "nginx.conf", "-e", "nginx.log"]
        proxy = self.enterContext(subprocess.Popen(command))
        self.addCleanup(proxy.kill)
        # It writes this file once it is listening.
        while not (self.folder / "nginx.pid").exists():
            self.assertIsNone(proxy.poll(), "nginx did not start")
            time.sleep(0.05)

    def arrive(self, participant: str) -> None:
        """By a click on another site, which fills in the link as Prolific does."""
        link = self.links["crowd"].replace("{{%PROLIFIC_PID%}}", participant)
        self.page.goto(self.stand_in(f'<a href="{link}&STUDY_ID=1&SESSION_ID=2">Start</a>', []))
        self.page.click("a")

    def rate(self, *keys: str) -> None:
        self.page.wait_for_selector("[data-phase=rate]")
        press(self.page, *keys, "Enter")
        submit(self.page)

    def take_part(self, participant: str, *keys: str) -> None:
        self.arrive(participant)
        self.page.get_by_role("button", name="I consent").click()
        for _ in range(2):
            self.rate(*keys)

    def test_a_participant_goes_from_arrival_to_the_code_through_a_break_and_an_outage(
        self,
    ) -> None:
        self.serve_behind_proxy("places = 1")
        self.arrive(FIRST)
        expect(self.page.locator(".consent")).to_contain_text("I <b>agree</b>.")
        press(self.page, "Enter")
        self.page.get_by_role("button", name="I do not consent").click()
        self.assertEqual(self.sql("SELECT * FROM study_people"), [])
        self.page.get_by_role("button", name="Read it again").click()
        self.page.get_by_role("button", name="I consent").click()
        expect(self.page.locator("#left")).to_have_text("2 left")
        self.rate("3")
        press(self.page, "0", "2", "Enter")

        self.server.kill()
        self.server.wait()
        press(self.page, "Enter")
        expect(self.page.get_by_role("alert")).to_have_text(
            "The server cannot be reached. Your work is still here: try again in a moment."
        )
        self.excuse("502")
        self.page.close()
        self.serve("study.toml", people=1, port=self.port, url=self.url)
        page = self.page = self.new_tab()
        self.arrive(FIRST)
        expect(page.locator(".review li")).to_have_text(["Three."])
        submit(page)
        expect(page.locator("#code")).to_have_text("C0DE")
        self.assertTrue(page.url.startswith(self.url))
        stored = self.sql("SELECT annotator, rating FROM study_ratings ORDER BY item, position")
        self.assertEqual(stored, [(f"crowd:{FIRST}", rating) for rating in [3, 0, 0, 2]])

        self.arrive(SECOND)
        expect(page.locator(".pause h2")).to_have_text("This study is full")
        self.arrive(FIRST)
        expect(page.locator("#code")).to_have_text("C0DE")

    def test_a_participant_who_finishes_is_sent_back_to_the_site(self) -> None:
        site = self.stand_in("<p id=recorded>Recorded</p>", [])
        self.serve_behind_proxy(f"places = 1\nredirect = '{site}/complete?cc=C0DE&id={{id}}'")
        self.take_part(FIRST, "3")
        self.page.wait_for_selector("#recorded")
        self.assertEqual(urlsplit(self.page.url).query, f"cc=C0DE&id={FIRST}")
        self.assertEqual(self.page.evaluate("document.referrer"), "")

    def test_the_owner_sees_how_people_did_and_an_exclusion_lets_another_in(self) -> None:
        self.serve_behind_proxy("places = 2")
        self.take_part(FIRST, "3")
        self.take_part(SECOND, "3", "3")
        page = self.page
        page.goto(self.links["owner"])
        expect(page.locator("#finished")).to_have_text(f"{FIRST},{SECOND}")
        expect(page.locator("#no-https")).to_contain_text("--url")
        row = page.locator("#crowd tbody tr").last
        expect(row).to_have_text(re.compile(r"finished\s+[\d.]+\s+220[\d.]+67\s+Exclude"))
        row.get_by_role("button").click()
        page.get_by_role("dialog").get_by_role("button", name="Exclude").click()
        expect(row).to_contain_text("excluded")
        expect(page.locator(".tile span")).to_have_text("2 of 4")

        self.arrive(SECOND)
        expect(page.locator(".pause h2")).to_have_text("Your part in this study has ended")
        self.take_part("another", "3")
        people = self.sql("SELECT status, counted, round(agreement) FROM study_people")
        self.assertEqual(people, [("finished", 2, 100), ("excluded", 0, 67), ("finished", 2, 100)])
