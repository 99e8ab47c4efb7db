"""The machine's own Chromium, driven by Playwright. No browser is ever downloaded."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "there is no chromium on PATH; `hack/require browser` installs it"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        yield browser
        browser.close()
