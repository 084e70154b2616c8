"""The report of `dotsrs track`: for each clip, its overlay and a timeline whose tracks seek it."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from dotsrs.batch.job import Outcome
from dotsrs.export.drawing import color_of
from dotsrs.export.overlay import Overlay
from dotsrs.export.summary import label_counts
from dotsrs.export.thumbnails import Thumbnails
from dotsrs.reports.page import inline, write_page
from dotsrs.storage import FilePath


def write_track_report(path: FilePath, outcomes: Sequence[Outcome]) -> None:
    """Write the page. It holds the thumbnails, and finds the overlays by their paths from its own folder."""
    home = Path(path).absolute().parent
    write_page(
        path,
        "tracks.html",
        title="What moved",
        outcomes=outcomes,
        overlay=lambda outcome: _link(outcome.folder / Overlay.NAME, home),
        picture=lambda outcome, id_: inline((outcome.folder / Thumbnails.NAME / f"{id_}.jpg").read_bytes()),
        color=lambda id_: f"#{bytes(color_of(id_)[::-1]).hex()}",
        labels=label_counts,
    )


def _link(file: Path, home: Path) -> str:
    try:
        return quote(os.fsencode(Path(os.path.relpath(file.resolve(), home.resolve())).as_posix()))
    except ValueError:  # on another drive
        return file.absolute().as_uri()
