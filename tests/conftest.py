import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real footage, which is no part of the repository."""
    folder = Path(os.environ.get("DOTSRS_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"no real footage in {folder}; set DOTSRS_DATA")
    return folder


@dataclass
class Ending:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command in this process: `cli("track", video, "-o", folder)` has a `status`, `out` and `err`."""
    from dotsrs._cli import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return Ending(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Playwright keeps an event loop running, so it must not outlast a module."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        # No name resolves, so not even the browser's own services reach the network.
        yield playwright.chromium.launch(executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


@pytest.fixture
def open_report(browser):
    """Opens a file as a Playwright page. An error, a dialog or a request to the network fails the test."""
    context, faults = browser.new_context(offline=True), []

    def open_page(path):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        page.goto(Path(path).absolute().as_uri())
        return page

    yield open_page
    context.close()
    assert not faults
