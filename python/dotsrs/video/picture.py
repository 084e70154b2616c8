"""One decoded frame, upright and at any size."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import cv2
import numpy as np

from dotsrs.arrays import Image, Size
from dotsrs.errors import ArgumentError
from dotsrs.video.limits import oversize
from dotsrs.video.pixels import Packed, Pixels


@dataclass(frozen=True)
class Orientation:
    """The steps, in this order, that turn stored pixels upright."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    def turned(self, size: Size) -> Size:
        return (size[1], size[0]) if self.transpose else size

    def upright(self, image: Image) -> Image:
        if self.transpose:
            image = np.asarray(cv2.transpose(image))
        if self.flip_x or self.flip_y:
            image = np.asarray(cv2.flip(image, -1 if self.flip_x and self.flip_y else int(self.flip_x)))
        return image


@dataclass(eq=False)
class Picture:
    """One decoded frame. Any thread may use it, and every array that it gives is the caller's own.

    Attributes:
        index: the frame's place in the whole video, from 0.
        time: seconds since the video's first frame.
        size: width and height as a player shows them.
    """

    index: int
    time: float
    size: Size
    _pixels: Pixels = field(repr=False)
    _orientation: Orientation = field(default=Orientation(), repr=False)
    _prepared: dict[tuple[str, Size], Image] = field(default_factory=dict, init=False, repr=False)
    _preparing: bool = field(default=False, init=False, repr=False)

    @classmethod
    def from_array(cls, image: Image, index: int = 0, time: float = 0.0) -> Self:
        """Wrap a uint8 array, gray, BGR or BGRA, of any stride. A contiguous one is not copied."""
        if not isinstance(image, np.ndarray) or image.dtype != np.uint8:
            raise ArgumentError(f"an image must be a uint8 array, not {getattr(image, 'dtype', type(image).__name__)}")
        if image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,), (4,)) or image.size == 0:
            raise ArgumentError(f"an image must be (height, width) or (height, width, 1, 3 or 4), not {image.shape}")
        size = (image.shape[1], image.shape[0])
        if cause := oversize(size):
            raise ArgumentError(cause)
        return cls(index, time, size, Packed(np.ascontiguousarray(image[..., 0] if image.shape[2:] == (1,) else image)))

    @property
    def nbytes(self) -> int:
        """The memory that the picture holds."""
        return self._pixels.nbytes + sum(image.nbytes for image in self._prepared.values())

    def gray(self, size: Size | None = None) -> Image:
        """The brightness, (height, width) from 0 to 255, at `size` or else the picture's own."""
        return self._render(self._pixels.gray, size)

    def bgr(self, size: Size | None = None) -> Image:
        """The colours, (height, width, 3), at `size` or else the picture's own."""
        return self._render(self._pixels.bgr, size)

    def prepare(self, work: Callable[["Picture"], object]) -> None:
        """Run `work` on the picture and keep the arrays that it asks for, so that asking again costs only a copy."""
        self._preparing = True
        try:
            work(self)
        finally:
            self._preparing = False

    def _render(self, convert: Callable[[Size], Image], size: Size | None) -> Image:
        size = self.size if size is None else (int(size[0]), int(size[1]))
        if min(size) < 1 or oversize(size):
            raise ArgumentError(f"a picture cannot be resized to {size[0]}x{size[1]}")
        key = (convert.__name__, size)
        if key not in self._prepared:
            image = self._orientation.upright(convert(self._orientation.turned(size)))
            if not self._preparing:
                return image
            self._prepared[key] = image
        return self._prepared[key].copy()
