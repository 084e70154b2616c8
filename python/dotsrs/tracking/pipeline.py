"""The way of a picture through the tracker."""

from collections import deque
from collections.abc import Iterator
from math import sqrt

import cv2
import numpy as np

from dotsrs import _native
from dotsrs.arrays import Image, Size
from dotsrs.errors import ArgumentError
from dotsrs.frames import Dots, Frame, Objects, Segments
from dotsrs.tracking import flow
from dotsrs.tracking.masks import MOST_OBJECTS, Masks
from dotsrs.video import Picture

WORKING_AREA = 111_000
"""The most pixels that a picture is tracked at."""
MOST_SEGMENTS = 16


def working_size(size: Size) -> Size:
    """The size at which a picture is tracked. A power of two is taken where one is near, as halving is cheap."""
    scale = min(1.0, sqrt(WORKING_AREA / (size[0] * size[1])))
    scale = next((2.0**-k for k in range(8) if 0.8 * scale <= 2.0**-k <= 1.1 * scale), scale)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def check_segments(segments: int | None) -> None:
    if segments is not None and not (isinstance(segments, int | np.integer) and 2 <= segments <= MOST_SEGMENTS):
        raise ArgumentError(f"segments must be a whole number from 2 to {MOST_SEGMENTS}, not {segments!r}")


class Pipeline:
    """Takes pictures of one size, and gives their frames in order: at once, or after a bounded look ahead."""

    def __init__(
        self, size: Size, rate: float, *, look_ahead: bool, segments: int | None, masks: bool, pictures: bool
    ) -> None:
        self.size = size
        self._working = working_size(size)
        self._scale = (size[0] / self._working[0], size[1] / self._working[1])
        self._motion = _native.MotionTracker(*self._working, segments)
        most = segments - 1 if segments else MOST_OBJECTS
        self._finder = _native.ObjectFinder(*self._working, rate, look_ahead, most)
        self._masks = Masks(self._working, rate, look_ahead=look_ahead) if masks else None
        self._pictures = pictures
        self._previous: Image = np.empty((0, 0), np.uint8)
        self._waiting: deque[tuple[int, float, Picture | None]] = deque()
        self._uncut: deque[Picture] = deque()

    def push(self, picture: Picture) -> Iterator[Frame]:
        """Take the next picture, and give the frames that are ready now."""
        gray = picture.gray(self._working)
        arrivals = flow.follow(self._previous, gray, *self._motion.points())
        blurred = np.asarray(cv2.GaussianBlur(gray, (3, 3), 0))
        step = self._motion.step(picture.time, arrivals, flow.corner_strengths(gray), blurred)
        self._finder.push(step)
        self._previous = gray
        self._waiting.append((picture.index, picture.time, picture if self._pictures or self._masks else None))
        if self._masks:
            self._uncut.append(picture)
        return map(self._frame, self._ready(ended=False))

    def finish(self) -> Iterator[Frame]:
        """The frames that were still waiting for later ones."""
        return map(self._frame, self._ready(ended=True))

    def _ready(self, *, ended: bool) -> Iterator[_native.Found]:
        for found in iter(lambda: self._finder.pop(ended), None):
            if self._masks:
                self._masks.push(found, self._uncut.popleft())
                yield from self._masks.ready(ended=False)
            else:
                yield found
        if self._masks:
            yield from self._masks.ready(ended=ended)

    def _frame(self, found: _native.Found) -> Frame:
        index, time, picture = self._waiting.popleft()
        objects, mask = Objects(*found.objects(self._scale)), None
        if self._masks and picture:
            objects, mask = self._masks.draw(found, objects, picture)
        return Frame(
            index=index,
            time=time,
            size=self.size,
            camera=found.camera(self._scale),
            starts_shot=found.starts_shot,
            objects=objects,
            points=Dots(*found.points(self._scale)),
            compositions=Dots(*found.compositions(self._scale)),
            segments=Segments(*found.segments(self._scale)),
            mask=mask,
            picture=picture if self._pictures else None,
        )
