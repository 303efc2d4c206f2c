"""Makes docs/review.png from the built-in example: python review_picture.py BINARY OUTPUT"""

import subprocess
import sys
import tempfile

from browser import chromium


def main(binary: str, output: str) -> None:
    with tempfile.TemporaryDirectory() as store, chromium() as browser:
        command = [binary, "review", "--example", "--port", "0", "--store", store]
        with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
            try:
                assert server.stdout
                page = browser.new_page(viewport={"width": 1366, "height": 650})
                page.goto(server.stdout.readline().strip())
                page.wait_for_selector('body[data-ready="true"]', timeout=120_000)
                with page.expect_response("**/grid"):
                    page.click("#head-0-1")
                page.wait_for_selector('[aria-sort="descending"]')
                page.click("#cell-0-0")
                page.wait_for_selector("#passage .pointed")
                page.screenshot(path=output)
            finally:
                server.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
