import os
import shutil
import subprocess
import sys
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


@pytest.fixture(scope="session")
def walk(tmp_path_factory):
    """A clip of 30 frames at 240x136 in which one person crosses before a hand-held camera. Do not change the file."""
    from dotsrs.scenes import Camera, Person, Scene

    scene = Scene((240, 136), 30, camera=Camera(shake=1), actors=[Person([(0.3, 0.9), (0.6, 0.9)], height=0.6)])
    return scene.write(tmp_path_factory.mktemp("footage") / "walk.mp4")


@pytest.fixture
def make_frame():
    """Makes a `Frame` from `{id: box}`, with the boxes as its mask and a point on each, on a gray picture."""
    import numpy as np

    from dotsrs.frames import Dots, Frame, Objects, Segments
    from dotsrs.video import Picture

    def make(index, boxes=(), *, size=(160, 120), time=None, label=None, **fields):
        boxes, time = dict(boxes), index / 10 if time is None else time
        ids, corners = np.array(list(boxes), int), np.array(list(boxes.values()), np.float32).reshape(-1, 4)
        centers, values = (corners[:, :2] + corners[:, 2:]) / 2, ((ids - 1) % 255 + 1).astype(np.uint8)
        mask = np.zeros(size[::-1], np.uint8)
        for value, (x0, y0, x1, y1) in zip(values, boxes.values(), strict=True):
            mask[y0:y1, x0:x1] = value
        labelled = () if label is None else (np.full(len(ids), label, object), np.full(len(ids), 0.75, np.float32))
        dots = Dots(ids, centers, 0 * centers, 0 * ids, ids)
        defaults = {
            "camera": np.eye(3),
            "starts_shot": index == 0,
            "objects": Objects(ids, corners, centers, values, *labelled),
            "points": dots,
            "compositions": dots,
            "segments": Segments(np.array([0]), np.eye(3)[None], np.zeros((1, 2), np.float32), np.array([False])),
            "mask": mask,
            "picture": Picture.from_array(np.full((*size[::-1], 3), 100, np.uint8), index, time),
        }
        return Frame(index, time, size, **defaults | fields)

    return make


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A folder that `dotsrs demo` has filled. Copy it before changing it."""
    home = tmp_path_factory.mktemp("demo")
    ending = subprocess.run([sys.executable, "-m", "dotsrs", "demo"], cwd=home, capture_output=True, text=True)
    assert ending.returncode == 0, ending.stderr
    assert "The overlay: dotsrs-demo/runs/street/overlay.mp4" in ending.stdout
    return home / "dotsrs-demo"
