"""Painting in units that do not depend on the picture's size. x runs right and y down."""

import colorsys
import math
from typing import cast

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from dotsrs.arrays import Doubles, Image
from dotsrs.scenes.sprite import Sprite, move

Point = tuple[float, float]

LEAST_RESOLUTION = 400  # pixels per unit; coarser sprites are painted this finely and shrunk, to keep thin shapes thin
SUBPIXEL_BITS = 4
COARSEST_GRAIN = 0.12  # units
FINEST_GRAIN = 1.5  # pixels
_ANGLES = np.linspace(0, math.tau, 28, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def hsv(hue: float, saturation: float, value: float) -> Doubles:
    """A BGR colour from three fractions. Multiply it to shade it."""
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, 255 * value)[::-1])


class Canvas:
    """A transparent sheet between two corners, for a sprite of `resolution` pixels per unit."""

    def __init__(self, start: Point, end: Point, resolution: float) -> None:
        self._start, self._extent = np.array(start), np.subtract(end, start)
        self._resolution = resolution
        self._oversampling = math.ceil(LEAST_RESOLUTION / resolution)
        self._width, self._height = (math.ceil(length * resolution) for length in self._extent)
        self._pixels = np.zeros((self._height * self._oversampling, self._width * self._oversampling, 4), np.uint8)

    def polygon(self, points: ArrayLike, color: Doubles) -> None:
        """Fill an outline of (n, 2) points."""
        pixels = (np.asarray(points) - self._start) * (self._resolution * self._oversampling) - 0.5
        outline = (pixels * 2**SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(self._pixels, [outline], (*color.tolist(), 255), cv2.LINE_8, SUBPIXEL_BITS)

    def box(self, x: float, y: float, width: float, height: float, color: Doubles) -> None:
        """Fill a rectangle from its top left corner."""
        self.polygon([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], color)

    def oval(self, x: float, y: float, radius: float, color: Doubles, flatness: float = 1) -> None:
        """Fill an ellipse that is `flatness` times as wide as high."""
        self.polygon(_CIRCLE * (radius, radius / flatness) + (x, y), color)

    def limb(self, start: Point, end: Point, start_radius: float, end_radius: float, color: Doubles) -> None:
        """Fill a tapering stroke with round ends."""
        ends = np.vstack([_CIRCLE * start_radius + start, _CIRCLE * end_radius + end])
        self.polygon(cv2.convexHull(ends.astype(np.float32)).reshape(-1, 2), color)

    def finish(self, rng: Generator, grain: float) -> Sprite:
        """The sprite, its brightness varied by about the fraction `grain` at every scale that it can show."""
        size = (self._width, self._height)
        pixels = cv2.resize(self._pixels, size, interpolation=cv2.INTER_AREA)
        # Finer sprites draw more numbers: a generator of their own keeps all else the same at every size.
        rng = rng.spawn(1)[0]
        gain = np.ones(size[::-1], np.float32)
        cell = COARSEST_GRAIN
        while cell * self._resolution >= FINEST_GRAIN:
            columns, rows = np.ceil(self._extent / cell).astype(int) + 1
            octave = grain * rng.standard_normal((rows, columns), np.float32)
            gain += cv2.resize(octave, size, interpolation=cv2.INTER_CUBIC)
            cell /= 2
        *colors, alpha = cv2.split(pixels)
        colors = [np.minimum(cv2.multiply(color, gain, dtype=cv2.CV_8U), alpha) for color in colors]
        pose = move(*self._start) @ move(scale=1 / self._resolution) @ move(0.5, 0.5)
        return Sprite(cast(Image, cv2.merge([*colors, alpha])), pose)
