"""Driving an installed Chromium, for printing and for the tests."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from riddlerlib.book.errors import BookError

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

_USUAL_PLACES = [
    "chromium",
    "google-chrome",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
]


def find_chromium() -> str:
    """Return the browser that RIDDLER_CHROMIUM names, or else one from the usual places."""
    chosen = os.environ.get("RIDDLER_CHROMIUM")
    for candidate in [chosen] if chosen else _USUAL_PLACES:
        if found := shutil.which(candidate):
            return found
    raise BookError(
        f"Chromium was not found{f' at {chosen}' if chosen else ''}. Install Chromium or Google "
        "Chrome (on Debian: `sudo apt install chromium`), or set RIDDLER_CHROMIUM to its path."
    )


@contextmanager
def chromium() -> Iterator["Browser"]:
    """Start a headless browser."""
    executable = find_chromium()
    try:
        from playwright.sync_api import sync_playwright
    except ModuleNotFoundError as error:
        raise BookError("Printing needs Playwright: `pip install playwright`.") from error
    with sync_playwright() as driver, driver.chromium.launch(executable_path=executable) as browser:
        yield browser


def visit(tab: "Page", url: str) -> None:
    """Open a page, and wait until its maths is set and its slides or handout are fitted."""
    tab.goto(url)
    tab.evaluate("async () => { await window.MathJax?.startup.promise; await window.fitted; }")
