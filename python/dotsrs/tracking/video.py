"""`track`: a video in, its frames out."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from dotsrs import parallel
from dotsrs.errors import DamagedVideoError
from dotsrs.frames import Frame
from dotsrs.tracking.motion import MotionMeter, Moved, Shrunk, check_segments, working_size
from dotsrs.tracking.objects import FrameMaker
from dotsrs.tracking.selection import Regions, Selection
from dotsrs.video import Picture, Source, Time, Video, read

_MEASURED_AHEAD = 4
"""Pictures whose motion may be under way on another thread while objects are found in an earlier one."""


def track(
    video: Source,
    *,
    masks: bool = False,
    pictures: bool = False,
    segments: int | None = None,
    start: Time | None = None,
    end: Time | None = None,
    every: int = 1,
    interval: Time = 0,
    region: Regions | None = None,
    ignore: Regions | None = None,
    min_size: float = 0,
    min_duration: Time = 0,
) -> "Tracking":
    """Find and follow the moving things in a video.

    Frames come lazily, about a second of video behind the reader: that look ahead confirms objects and fills
    in their first frames. A live source has none.

    Args:
        video: a file, a folder of frames, a stream's URL or a camera's number.
        masks: whether frames have a `mask`. Boxes then come from the masks.
        pictures: whether frames keep their decoded `picture`.
        segments: the number of segments, the background's included, which allows one object fewer.
        start, end: seconds or "hh:mm:ss". Indices and times stay the whole video's.
        every: look at one frame in this many.
        interval: look at no frame sooner than this after the last, whatever the frame rate.
        region: keep an object only while its centre is in here: a box (x0, y0, x1, y1), a polygon [(x, y), ...], or
            a list of them, in pixels.
        ignore: drop an object while its centre is in here.
        min_size: drop an object while its box's longer side is shorter, in pixels.
        min_duration: drop an object that is seen for less time. Frames come later by up to this time.

    Raises:
        VideoError: at once, if the video cannot be read.
        DamagedVideoError: from the iterator, after every readable frame.
    """
    check_segments(segments)
    selection = Selection.of(region, ignore, min_size, min_duration)

    def shrink(picture: Picture) -> None:
        picture.gray(working_size(picture.size))

    source = read(video, start=start, end=end, every=every, interval=interval, prepare=shrink)
    selection.check(source.name, source.size)
    maker = FrameMaker(
        source.size, source.given_rate, look_ahead=not source.live, segments=segments, masks=masks, pictures=pictures
    )
    frames = _frames(source, MotionMeter(source.size, segments), maker)
    return Tracking(source, selection.apply(frames, source.reopen))


class Tracking:
    """The frames of a video, in order. It closes at its end, in a `with` block, or when it is dropped.

    Attributes:
        video: the open source, with its `name`, `size`, `rate`, `expected_frames` and `live`.
    """

    def __init__(self, video: Video, frames: Generator[Frame]) -> None:
        self.video = video
        self._frames = frames

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        return next(self._frames)

    def close(self) -> None:
        """Stop tracking and free the source."""
        self._frames.close()
        self.video.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _frames(video: Video, meter: MotionMeter, maker: FrameMaker) -> Generator[Frame]:
    try:
        for count, moved in enumerate(_measured(video, meter), start=1):
            parallel.tick(count, video.expected_frames)
            yield from maker.push(moved)
    except DamagedVideoError:
        yield from maker.finish()
        raise
    yield from maker.finish()


def _measured(video: Video, meter: MotionMeter) -> Generator[Moved]:
    if video.live or parallel.thread_count() == 1:
        yield from map(meter.measure, map(Shrunk.of, video))
        return
    pending: deque[Future[Moved]] = deque()
    with ThreadPoolExecutor(1, "dotsrs-motion") as pool:
        try:
            for picture in video:
                pending.append(pool.submit(meter.measure, Shrunk.of(picture)))
                if len(pending) > _MEASURED_AHEAD:
                    yield pending.popleft().result()
        except DamagedVideoError:
            yield from map(Future.result, pending)
            raise
        yield from map(Future.result, pending)
