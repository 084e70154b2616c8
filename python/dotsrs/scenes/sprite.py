"""Pictures with transparency, and how they are placed on each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, cast

import cv2
import numpy as np

from dotsrs.arrays import Doubles, Image, Size


def move(x: float = 0, y: float = 0, turn: float = 0, scale: float = 1) -> Doubles:
    """The 3x3 map that scales, turns clockwise by `turn` radians and then shifts."""
    cos, sin = scale * math.cos(turn), scale * math.sin(turn)
    return np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]])


@dataclass(frozen=True, eq=False)
class Sprite:
    """Premultiplied BGRA pixels, and the 3x3 map from their centres to where they lie."""

    pixels: Image
    pose: Doubles

    @classmethod
    def flatten(cls, sprites: Sequence["Sprite"], size: Size) -> Self:
        """Join sprites, given back to front, into one on the pixel grid of a picture of `size`."""
        corners = np.hstack([sprite._corners() for sprite in sprites])
        # What lies just outside the picture can still cast a shadow into it.
        low, high = -np.array(size) // 2, np.array(size) * 3 // 2
        start = np.clip(np.floor(corners.min(axis=1)), low, high).astype(int)
        end = np.clip(np.ceil(corners.max(axis=1)), low, high).astype(int) + 1
        pixels = np.zeros((end[1] - start[1], end[0] - start[0], 4), np.uint8)
        to_pixels = move(*-start)
        for sprite in sprites:
            sprite.moved(to_pixels).paste(pixels)
        return cls(pixels, move(*start))

    def moved(self, motion: Doubles) -> "Sprite":
        """The same pixels, carried on by `motion`."""
        return Sprite(self.pixels, motion @ self.pose)

    def fill(self, size: Size) -> Image:
        """A picture of `size` that the sprite covers, mirrored where it ends."""
        return cast(Image, cv2.warpAffine(self.pixels, self.pose[:2], size, borderMode=cv2.BORDER_REFLECT))

    def paste(self, picture: Image, mask: Image | None = None, value: int = 0) -> None:
        """Draw on a BGRA picture, and set `mask` to `value` where the sprite covers most of a pixel."""
        xs, ys = self._corners().tolist()
        x0, x1 = max(math.floor(min(xs)), 0), min(math.ceil(max(xs)), picture.shape[1])
        y0, y1 = max(math.floor(min(ys)), 0), min(math.ceil(max(ys)), picture.shape[0])
        if x0 >= x1 or y0 >= y1:
            return
        front = cv2.warpAffine(self.pixels, (move(-x0, -y0) @ self.pose)[:2], (x1 - x0, y1 - y0))
        clear = 255 - front[..., 3]
        behind = picture[y0:y1, x0:x1]
        behind[:] = cv2.add(front, cv2.multiply(behind, cv2.merge([clear] * 4), scale=1 / 255))
        if mask is not None:
            mask[y0:y1, x0:x1][clear < 128] = value

    def _corners(self) -> Doubles:
        height, width = self.pixels.shape[:2]
        corners: Doubles = np.array([[-1, width, width, -1], [-1, -1, height, height], [1, 1, 1, 1.0]])
        return self.pose[:2] @ corners
