"""What OpenCV does to the small pictures of recognition."""

import cv2
import numpy as np

from dotsrs.arrays import Doubles, Floats, Image, Size


def warped(image: Image, view: Doubles, size: Size) -> Image:
    """The picture of `size` whose pixels lie where the 3x3 `view` maps them in `image`."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(image, view, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def mapped(camera: Doubles, positions: Floats | Doubles) -> Doubles:
    """(n, 2) `positions` under a 3x3 map."""
    rays = positions @ camera[:, :2].T + camera[:, 2]
    return np.asarray(rays[:, :2] / np.maximum(rays[:, 2:], 1e-3), np.float64)


def dense_flow(before: Image, after: Image) -> Floats:
    """(height, width, 2) pixels from `before` to `after`."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    solver.setFinestScale(0)
    return np.asarray(solver.calc(before, after, None), np.float32)  # type: ignore[call-overload]
