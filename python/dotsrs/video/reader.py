"""`read`: any source as one iterator of pictures."""

import weakref
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from threading import Event
from typing import Self, TypeVar

import av

from dotsrs import parallel
from dotsrs.errors import DamagedVideoError, VideoError
from dotsrs.parallel.paths import Pinned
from dotsrs.video.ahead import Ahead, interruptibly
from dotsrs.video.feed import Feed, Pictures, Source, Unreadable
from dotsrs.video.picture import Picture
from dotsrs.video.sources import kind_of, pinned
from dotsrs.video.span import Span, Time

Prepare = Callable[[Picture], object]
T = TypeVar("T")


def read(
    source: Source,
    *,
    start: Time | None = None,
    end: Time | None = None,
    every: int = 1,
    interval: Time = 0,
    prepare: Prepare | None = None,
) -> "Video":
    """Open a video file, a folder of frames, a still image, a stream's URL or a camera.

    Args:
        start, end: seconds or "hh:mm:ss"; a frame at `end` is left out. Indices and times stay the whole video's.
        every: give one frame in this many.
        interval: leave out frames that come sooner than this after the last one given.
        prepare: runs on each picture on the decoding thread. The arrays that it asks the picture for are kept, so
            `prepare=lambda picture: picture.gray(size)` makes the consumer's own `gray(size)` a mere copy.

    Raises:
        VideoError: at once, if there is no picture to read.
        DamagedVideoError: from the iterator, after every readable picture.
    """
    return Video(source, Span.of(start, end, every, interval), prepare)


class Video:
    """The pictures of an open source, in order. It closes at its end, in a `with` block, or when it is dropped.

    Attributes:
        name: the source in a form that is safe to show.
        size: width and height of every picture.
        rate: the source's frames a second, whatever `every` is.
        given_rate: about how many of them are given.
        expected_frames: about how many pictures will come, if that is known.
        live: whether pictures are dropped when the consumer falls behind.
        reopen: opens the same stretch again with all its pictures; None for a URL or a camera.
    """

    def __init__(self, source: Source, span: Span, prepare: Prepare | None = None) -> None:
        kind, source = kind_of(source), pinned(source)
        self.name = source.name if isinstance(source, Pinned) else kind.name(source)
        self.reopen = None if kind.CAN_STALL else partial(Video, source, replace(span, every=1, interval=0))

        def begin() -> tuple[Feed, Picture]:
            feed = kind.open_feed(source, span)
            return feed, next(feed.pictures)

        feed, first = self._named(VideoError, partial(interruptibly, begin) if kind.CAN_STALL else begin)
        self.size, self.rate, self.live = first.size, feed.rate, feed.live
        self.given_rate = feed.rate / span.stride(feed.rate)
        self.expected_frames = None if feed.frames is None else len(span.indices(feed.frames, feed.rate))
        closed = Event()
        self._pictures: Pictures | Ahead = _wanted(self.name, feed, first, span, prepare, closed)
        if kind.CAN_STALL or (parallel.thread_count() > 1 and feed.frames != 1):
            self._pictures = Ahead(self._pictures, closed, live_rate=self.given_rate if feed.live else None)
        self._close = weakref.finalize(self, self._pictures.close)
        self._close.atexit = False  # another thread may then be reading

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Picture:
        if not self._close.alive:
            raise StopIteration
        try:
            return self._named(DamagedVideoError, self._pictures.__next__)
        except Exception:
            self.close()
            raise

    def close(self) -> None:
        """Stop decoding and free the source."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _named(self, failure: type[VideoError], call: Callable[[], T]) -> T:
        try:
            return call()
        except Unreadable as error:
            cause = str(error)
        except av.FFmpegError as error:
            cause = error.strerror or "it cannot be decoded"
        # Raised out here so that FFmpeg's error, which quotes the URL with its password, is not chained to it.
        raise failure(f"{self.name}: {cause}")


def _wanted(name: str, feed: Feed, first: Picture, span: Span, prepare: Prepare | None, closed: Event) -> Pictures:
    last = None
    with closing(feed.pictures):
        for picture in chain([first], feed.pictures):
            if closed.is_set():
                return
            if span.over(picture.time):
                break
            if span.is_due(picture, last):
                last = picture
                if prepare:
                    picture.prepare(prepare)
                yield picture
    if feed.faults:
        raise Unreadable("; ".join(sorted(feed.faults)))
    if last is None:
        raise VideoError(f"{name}: no frame lies in the chosen time, from {span.start:g} s on")
