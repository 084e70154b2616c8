"""The kinds of source. A new one is a module with the names of `Kind`, and a line in `_KINDS`."""

from contextlib import suppress
from pathlib import Path
from typing import Protocol

from dotsrs.errors import ArgumentError
from dotsrs.parallel.paths import Pinned
from dotsrs.video.feed import Feed, Source
from dotsrs.video.sources import camera, file, folder, still, stream
from dotsrs.video.span import Span


class Kind(Protocol):
    CAN_STALL: bool
    """Whether a read may wait on something other than a disk."""

    def accepts(self, source: Source) -> bool: ...

    def name(self, source: Source) -> str:
        """The source in a form that is safe to show."""

    def open_feed(self, source: Source, span: Span) -> Feed:
        """Raises `Unreadable` with the cause, here or from the feed's first picture."""


# The first that accepts a source reads it.
_KINDS: tuple[Kind, ...] = (
    camera,
    stream,
    folder,
    still,
    file,
)


def kind_of(source: Source) -> Kind:
    if isinstance(source, bool) or not (isinstance(source, str | int) or hasattr(source, "__fspath__")):
        raise ArgumentError(f"a video is a path, a URL or a camera's number, not {type(source).__name__}")
    if source == "":
        raise ArgumentError("the name of a video is empty")
    return next(kind for kind in _KINDS if kind.accepts(source))


def pinned(source: Source) -> Source:
    """A source that stays the same when the current folder changes. A `Video` of it keeps the given name."""
    if not (isinstance(source, Pinned) or kind_of(source).CAN_STALL):
        with suppress(OSError):  # the current folder is gone, which reading reports
            return Pinned(str(Path(source_name(source)).absolute()), source_name(source))
    return source


def source_name(source: Source) -> str:
    """A source as text that is safe to show and to store: a URL loses its password and tokens."""
    return kind_of(source).name(source)
