"""Pixels as they are stored, and the cheapest way from there to gray or BGR at another size."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

from dotsrs.arrays import Doubles, Image, Size

# The shares of red and blue in luma, by the matrix numbers of ITU-T H.273. Untagged video is read as BT.601.
_BT601 = (0.299, 0.114)
_LUMA_SHARES = {1: (0.2126, 0.0722), 4: (0.30, 0.11), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}


@dataclass(frozen=True, eq=False)
class Packed:
    """A gray, BGR or BGRA array."""

    image: Image

    @property
    def nbytes(self) -> int:
        return self.image.nbytes

    def gray(self, size: Size) -> Image:
        if self.image.ndim == 2:
            return _resized(self.image, size).copy()
        return _resized(cv2.cvtColor(self.image, cv2.COLOR_BGR2GRAY), size)

    def bgr(self, size: Size) -> Image:
        image = _resized(self.image, size)
        code = cv2.COLOR_GRAY2BGR if image.ndim == 2 else cv2.COLOR_BGRA2BGR
        return image.copy() if image.shape[2:] == (3,) else np.asarray(cv2.cvtColor(image, code))


@dataclass(frozen=True, eq=False)
class Planar:
    """A decoder's Y, U and V planes, not copied. They are shrunk first, so few pixels are ever converted."""

    planes: tuple[NDArray[Any], ...]
    to_bgr: Doubles  # (3, 4), from (Y, U, V, 1)
    luma_gain: float
    luma_offset: float

    @property
    def nbytes(self) -> int:
        return sum(plane.nbytes for plane in self.planes)

    def gray(self, size: Size) -> Image:
        luma = _resized(self.planes[0], size)
        return np.asarray(cv2.addWeighted(luma, self.luma_gain, luma, 0, self.luma_offset, dtype=cv2.CV_8U))

    def bgr(self, size: Size) -> Image:
        colors = cv2.transform(cv2.merge([_resized(plane, size) for plane in self.planes]), self.to_bgr)
        return np.asarray(colors if colors.dtype == np.uint8 else cv2.convertScaleAbs(colors))


Pixels = Packed | Planar


def pixels_of(frame: av.VideoFrame, converter: VideoReformatter) -> Pixels:
    """A frame's pixels, in a form that any thread may read. Only formats other than planar YUV are converted."""
    layout = frame.format
    if not (layout.name.startswith("yuv") and layout.is_planar) or layout.is_big_endian or "msb" in layout.name:
        return Packed(np.asarray(converter.reformat(frame, format="bgr24", threads=1).to_ndarray(), np.uint8))
    bits = layout.components[0].bits
    sample = np.dtype(np.uint8 if bits == 8 else "<u2")
    planes = tuple(_view(plane, sample) for plane in frame.planes[:3])
    full_range = frame.color_range == ColorRange.JPEG or layout.name.startswith("yuvj")
    return Planar(planes, *_levels(bits, full_range, frame.colorspace))


def _view(plane: av.video.plane.VideoPlane, sample: np.dtype[Any]) -> NDArray[Any]:
    rows = np.asarray(plane).view(sample).reshape(plane.height, -1)[:, : plane.width]
    return rows[::-1] if plane.line_size < 0 else rows


@cache
def _levels(bits: int, full_range: bool, matrix: int) -> tuple[Doubles, float, float]:
    """The map from stored samples to BGR, and the gain and offset that take luma to 0-255."""
    unit = 2 ** (bits - 8)
    black, luma_span, chroma_span = (0, 2**bits - 1, 2**bits - 1) if full_range else (16 * unit, 219 * unit, 224 * unit)
    red, blue = _LUMA_SHARES.get(matrix, _BT601)
    u, v, green = 2 * (1 - blue), 2 * (1 - red), 1 - red - blue
    mix = np.array([[1, u, 0], [1, -u * blue / green, -v * red / green], [1, 0, v]])
    gains = 255 * mix / [luma_span, chroma_span, chroma_span]
    return np.column_stack([gains, -gains @ [black, 128 * unit, 128 * unit]]), 255 / luma_span, -255 * black / luma_span


def _resized(image: NDArray[Any], size: Size) -> NDArray[Any]:
    """Halving averages every pixel, so it does not alias as one long step would, and it is OpenCV's fastest resize."""
    while (now := (image.shape[1], image.shape[0])) != size:
        step = (max(size[0], now[0] // 2), max(size[1], now[1] // 2))
        odd = now[0] > 2 * step[0] or now[1] > 2 * step[1]
        image = cv2.resize(image, step, interpolation=cv2.INTER_AREA if odd else cv2.INTER_LINEAR)
    return image
