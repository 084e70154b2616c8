"""A still image, as a video of one frame."""

from contextlib import closing
from functools import partial
from pathlib import Path

from dotsrs.video.decoding import decode
from dotsrs.video.feed import Feed, Pictures, Source
from dotsrs.video.picture import Picture
from dotsrs.video.sources.file import name, open_container
from dotsrs.video.span import Span

__all__ = ["CAN_STALL", "SUFFIXES", "accepts", "load", "name", "open_feed"]

CAN_STALL = False
SUFFIXES = frozenset(
    {".bmp", ".dpx", ".jfif", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tga", ".tif", ".tiff", ".webp"}
)


def accepts(source: Source) -> bool:
    return Path(name(source)).suffix.lower() in SUFFIXES


def open_feed(source: Source, span: Span) -> Feed:
    picture, faults = load(Path(name(source)))

    def pictures() -> Pictures:
        yield picture

    return Feed(pictures(), frames=1, faults=faults)


def load(path: Path) -> tuple[Picture, set[str]]:
    """An image file's picture, and what is wrong with it."""
    feed = decode(partial(open_container, path), threads=1)
    with closing(feed.pictures):
        return next(feed.pictures), feed.faults
