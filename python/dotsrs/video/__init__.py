"""The one reader that every command shares."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike

import av
import cv2
import numpy as np

from dotsrs.arrays import Image, Size

Source = str | PathLike[str] | int


@dataclass(frozen=True)
class Picture:
    """One decoded frame."""

    index: int
    time: float
    size: Size
    _frame: av.VideoFrame

    def gray(self, size: Size | None = None) -> Image:
        """The upright picture's brightness at `size`."""
        plane = self._frame.planes[0]
        luma = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)[: plane.height, : plane.width]
        return cv2.resize(luma, size or self.size, interpolation=cv2.INTER_AREA)

    def bgr(self, size: Size | None = None) -> Image:
        """The upright picture's colours at `size`."""
        return cv2.resize(self._frame.to_ndarray(format="bgr24"), size or self.size, interpolation=cv2.INTER_AREA)


def read(source: Source, *, start: float | None = None, end: float | None = None, every: int = 1) -> Iterator[Picture]:
    """The pictures of a video, in order."""
    with av.open(str(source)) as container:
        rate = float(container.streams.video[0].guessed_rate or 25)
        for index, frame in enumerate(container.decode(video=0)):
            yield Picture(index, index / rate, (frame.width, frame.height), frame)
