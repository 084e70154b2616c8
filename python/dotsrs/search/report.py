"""The page of `dotsrs search --report`: each hit beside the query, with its kept and rejected matches."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from dotsrs.arrays import Floats, Ints
from dotsrs.errors import DotsrsError
from dotsrs.reports import thumbnail, write_page
from dotsrs.search.answers import Answer, Hit
from dotsrs.search.description import Description
from dotsrs.search.matching import Verdict
from dotsrs.search.views import View
from dotsrs.storage import FilePath
from dotsrs.video import read

SIDE = 280
"""Pixels of the square in which a view is shown."""
GAP = 12
SURROUNDINGS = 0.15
"""What is shown around an object's box, as a share of its longer side."""
MOST_LINES = 150
"""Drawn for each verdict of a hit."""


@dataclass(frozen=True)
class _Panel:
    """A part of a picture, fitted into a square. `image` is None if the clip is gone or has changed."""

    view: View
    corner: tuple[int, int]
    scale: float
    size: tuple[float, float]
    image: str | None

    def place(self, rows: Ints) -> Floats:
        return np.asarray((self.view.positions(rows) - self.corner) * self.scale, np.float32)


def write_report(path: FilePath, answers: Sequence[Answer]) -> None:
    """Write one page that works offline. Its pictures are read from the clips, which the index does not hold."""
    panel = lru_cache(64)(_panel)

    def drawing(query: Description, hit: Hit) -> dict[str, object]:
        matches = hit.matches
        left, right = panel(query, matches.query), panel(matches.clip, matches.stored)
        shift = left.size[0] + GAP
        ends = np.hstack([left.place(matches.query_rows), right.place(matches.stored_rows) + np.array([shift, 0])])
        lines = {verdict.name.lower(): ends[matches.verdicts == verdict] for verdict in Verdict}
        return {
            "hit": hit,
            "name": Path(hit.video).name,
            "panels": [(0, left), (shift, right)],
            "size": (shift + right.size[0], max(left.size[1], right.size[1])),
            "counts": {kind: len(rows) for kind, rows in lines.items()},
            "paths": {kind: _path(rows) for kind, rows in lines.items()},
        }

    def section(answer: Answer) -> dict[str, object]:
        query = answer.query
        return {
            "answer": answer,
            "name": Path(query.path).name or "image",
            "image": panel(query, query.views[0]).image if query.views and not answer.results else None,
            "drawings": [drawing(query, hit) for hit in answer.results],
        }

    write_page(path, "search.html", title="Search results", sections=map(section, answers))


def _path(lines: Floats) -> str:
    return "".join("M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*line) for line in lines[:MOST_LINES].tolist())


def _panel(clip: Description, view: View) -> _Panel:
    x0, y0, x1, y1 = view.box
    margin, image = round(SURROUNDINGS * max(x1 - x0, y1 - y0)), None
    x0, y0, x1, y1 = max(0, x0 - margin), max(0, y0 - margin), x1 + margin, y1 + margin
    with suppress(DotsrsError):
        if clip.path and clip.is_current():
            with read(clip.path, start=view.time) as video:
                part = next(video).bgr()[y0:y1, x0:x1]
            if part.size:
                x1, y1, image = x0 + part.shape[1], y0 + part.shape[0], thumbnail(part, 2 * SIDE)
    scale = SIDE / max(x1 - x0, y1 - y0, 1)
    return _Panel(view, (x0, y0), scale, ((x1 - x0) * scale, (y1 - y0) * scale), image)
