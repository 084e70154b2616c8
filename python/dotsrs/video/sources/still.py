"""A still image, as a video of one frame."""

from contextlib import closing
from functools import partial
from pathlib import Path

from dotsrs.video.decoding import decode
from dotsrs.video.feed import Feed, Pictures, Source, Unreadable
from dotsrs.video.picture import Picture
from dotsrs.video.sources.file import name, open_container
from dotsrs.video.span import Span

__all__ = ["CAN_STALL", "SUFFIXES", "accepts", "load", "name", "open_feed"]

CAN_STALL = False
_JPEG = frozenset({".jfif", ".jpeg", ".jpg"})
SUFFIXES = _JPEG | {".bmp", ".dpx", ".jp2", ".pgm", ".png", ".pnm", ".ppm", ".tga", ".tif", ".tiff", ".webp"}


def accepts(source: Source) -> bool:
    return Path(name(source)).suffix.lower() in SUFFIXES


def open_feed(source: Source, span: Span) -> Feed:
    picture, faults = load(Path(name(source)))

    def pictures() -> Pictures:
        yield picture

    return Feed(pictures(), frames=1, faults=faults)


def load(path: Path) -> tuple[Picture, set[str]]:
    """An image file's picture, and what is wrong with it."""
    if path.suffix.lower() not in _JPEG:
        return _first(path, "0")
    try:
        return _first(path, "explode")  # unless told to fail, FFmpeg fills in the missing half of a JPEG silently
    except Unreadable:
        return _first(path, "0")[0], {"the image is damaged"}


def _first(path: Path, strictness: str) -> tuple[Picture, set[str]]:
    feed = decode(partial(open_container, path), options={"threads": "1", "err_detect": strictness})
    with closing(feed.pictures):
        return next(feed.pictures), feed.faults
