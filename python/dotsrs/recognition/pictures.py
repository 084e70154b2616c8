"""What OpenCV does to the small pictures of recognition."""

from collections.abc import Iterable

import cv2
import numpy as np

from dotsrs.arrays import Doubles, Floats, Image, Size


def warped(image: Image, view: Doubles, size: Size) -> Image:
    """The picture of `size` whose pixels lie where the 3x3 `view` maps them in `image`."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(image, view, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def resized(image: Image, size: Size) -> Image:
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)


def scaling(x: float, y: float, left: float = 0, top: float = 0) -> Doubles:
    """The 3x3 map of pixels that scales a picture and then puts its corner at `left` and `top`."""
    return np.array([[x, 0, left + (x - 1) / 2], [0, y, top + (y - 1) / 2], [0, 0, 1]])


def mapped(camera: Doubles, positions: Floats | Doubles) -> Doubles:
    """(n, 2) `positions` under a 3x3 map."""
    if not len(positions):
        return np.empty((0, 2))
    return np.asarray(cv2.perspectiveTransform(positions[None], camera)[0], np.float64)


def dense_flows(pairs: Iterable[Iterable[Image]]) -> Floats:
    """(pairs, height, width, 2) pixels from the first picture of each pair to the second."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    solver.setFinestScale(0)
    return np.array([solver.calc(before, after, None) for before, after in pairs])  # type: ignore[call-overload]
