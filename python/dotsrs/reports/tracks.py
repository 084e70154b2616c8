"""The report of `dotsrs track`: for each clip, its overlay and a timeline whose tracks seek it."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from dotsrs.export.drawing import color_of
from dotsrs.export.overlay import Overlay
from dotsrs.export.thumbnails import Thumbnails
from dotsrs.reports.page import inline, write_page
from dotsrs.storage import FilePath

if TYPE_CHECKING:
    from dotsrs.batch import Outcome


def write_track_report(path: FilePath, outcomes: Sequence["Outcome"]) -> None:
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
        labels=_labels,
    )


def _labels(tracks: list[dict[str, Any]]) -> str:
    counts = Counter(track["label"] for track in tracks if track["label"] is not None)
    return ", ".join(f"{count} {label}" for label, count in counts.most_common())


def _link(file: Path, home: Path) -> str:
    try:
        return quote(os.fsencode(Path(os.path.relpath(file.resolve(), home.resolve())).as_posix()))
    except ValueError:  # on another drive
        return file.absolute().as_uri()
