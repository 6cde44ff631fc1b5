"""Take the picture of a `c2t compare` page that the README shows.

Usage: python docs/picture.py PAGE.html [POSITION OF THE EXAMPLE]
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright


def main(path: str, position: str = "") -> None:
    """The scores and one example, with the pointer on a cell, down to the end of the texts."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1480, "height": 1400})
        page.goto(f"{Path(path).resolve().as_uri()}#{position}")
        page.wait_for_selector(".column")
        page.evaluate("scrollTo(0, 0)")
        page.locator("#records td.said").nth(3).hover()
        bottom = page.locator("#columns").evaluate("columns => columns.getBoundingClientRect().bottom")
        page.screenshot(
            path=Path(__file__).with_name("compare.png"), clip={"x": 0, "y": 0, "width": 1480, "height": bottom + 14}
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
