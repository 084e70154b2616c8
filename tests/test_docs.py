"""The Python examples of each page run in order, in a folder that `dotsrs demo` has filled."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if EXAMPLE.search(page.read_text())]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "demo"))
    text, names = page.read_text(), {"__name__": "example"}
    for example in EXAMPLE.finditer(text):
        lines_above = "\n" * text.count("\n", 0, example.start(1))  # so that a traceback points into the page
        exec(compile(lines_above + example[1], page, "exec"), names)
