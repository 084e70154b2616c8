"""How a player shows a stored frame."""

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer

from dotsrs.arrays import Size
from dotsrs.video.feed import Unreadable
from dotsrs.video.limits import oversize
from dotsrs.video.picture import Orientation


def display_of(frame: av.VideoFrame, pixel_aspect: float) -> tuple[Size, Orientation]:
    """The shown size, and the way to upright. Pixels that are not square are stretched, never squeezed."""
    orientation = _orientation(frame)
    size = (round(frame.width * max(pixel_aspect, 1)), round(frame.height / min(pixel_aspect, 1)))
    if cause := oversize(size):
        raise Unreadable(cause)
    return orientation.turned(size), orientation


def _orientation(frame: av.VideoFrame) -> Orientation:
    # FFmpeg gives EXIF orientation as this matrix too. `frame.side_data` would tie the frame into a reference cycle.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return Orientation()
    a, b, _, c, d = np.asarray(matrix).view(np.int32)[:5].tolist()  # (x, y) is shown at (ax + cy, bx + dy)
    return Orientation(True, c < 0, b < 0) if abs(b) > abs(a) else Orientation(False, a < 0, d < 0)
