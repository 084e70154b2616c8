"""The first half of the tracker: from pictures to how everything in them moves."""

from math import sqrt
from typing import NamedTuple, Self

import cv2
import numpy as np

from dotsrs import _native
from dotsrs.arrays import Floats, Image, Size
from dotsrs.errors import ArgumentError
from dotsrs.tracking import flow
from dotsrs.video import Picture

WORKING_AREA = 111_000
"""About the most pixels that a picture is tracked at."""


_LARGE_BLOCK_BYTES = 8 << 20


def working_size(size: Size) -> Size:
    """The size at which a picture is tracked. A power of two is taken where one is near, as halving is cheap."""
    scale = min(1.0, sqrt(WORKING_AREA / (size[0] * size[1])))
    scale = next((2.0**-k for k in range(8) if 0.8 * scale <= 2.0**-k <= 1.1 * scale), scale)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def check_segments(segments: int | None) -> None:
    if segments is not None and not (isinstance(segments, int | np.integer) and 2 <= segments <= _native.MOST_SEGMENTS):
        raise ArgumentError(f"segments must be a whole number from 2 to {_native.MOST_SEGMENTS}, not {segments!r}")


class Shrunk(NamedTuple):
    """All that can be measured on a picture alone, at the working size."""

    picture: Picture
    gray: Image
    blurred: Image
    corners: Floats

    @classmethod
    def of(cls, picture: Picture) -> Self:
        gray = picture.gray(working_size(picture.size))
        return cls(picture, gray, np.asarray(cv2.GaussianBlur(gray, (3, 3), 0)), flow.corner_strengths(gray))


class Moved(NamedTuple):
    """A picture, and how everything moved into it."""

    picture: Picture
    step: _native.Step


class MotionMeter:
    """Follows points, compositions, segments and the camera through pictures of one size."""

    def __init__(self, size: Size, segments: int | None) -> None:
        # Once it has freed a block this large, glibc keeps OpenCV's buffers from frame to frame. Giving them back to
        # the system and faulting them in again costs up to a tenth of the time.
        np.empty(_LARGE_BLOCK_BYTES, np.uint8)
        self._tracker = _native.MotionTracker(*working_size(size), segments)
        self._previous: Image = np.empty((0, 0), np.uint8)

    def measure(self, shrunk: Shrunk) -> Moved:
        arrivals = flow.follow(self._previous, shrunk.gray, *self._tracker.points())
        self._previous = shrunk.gray
        return Moved(shrunk.picture, self._tracker.step(shrunk.picture.time, arrivals, shrunk.corners, shrunk.blurred))
