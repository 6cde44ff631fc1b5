"""How long pages of `c2t compare` take to open and to search, in headless Chromium.

Usage: python benchmarks/page.py PAGE.html...
"""

import argparse
import shutil
import statistics
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

RUNS = 5


def measure(browser: Browser, path: Path) -> tuple[float, float, float]:
    """Seconds until a new tab shows an example, its CPU seconds by then, and seconds for a first search."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    started = time.perf_counter()
    page.goto(path.resolve().as_uri())
    page.wait_for_selector(".column")
    opened = time.perf_counter()
    metrics = {one["name"]: one["value"] for one in session.send("Performance.getMetrics")["metrics"]}
    page.fill("#search", "the")
    page.wait_for_selector("#count:has-text(' of ')")
    searched = time.perf_counter()
    page.close()
    return opened - started, metrics["ProcessTime"], searched - opened


def main() -> None:
    """Print the medians for each page."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    paths = parser.parse_args().pages
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for path in paths:
            runs = [measure(browser, path) for _ in range(RUNS)]
            opens, cpu, searches = map(statistics.median, zip(*runs, strict=True))
            size = path.stat().st_size / 1e6
            print(f"{path}: {size:.1f} MB, opens in {opens:.2f} s ({cpu:.2f} s of CPU), first search {searches:.2f} s")


if __name__ == "__main__":
    main()
