"""A keyframe as patches: SIFT's keypoints, with RootSIFT descriptors."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from dotsrs.arrays import Floats, Image, Ints
from dotsrs.search.foreground import Box
from dotsrs.search.keyframes import Keyframe

OBJECT_PATCHES = 400
"""The most patches on an object."""
SURROUNDING_PATCHES = 100
"""The most patches around it. They draw off the matches of background that has leaked into another view's mask."""
PICTURE_PATCHES = 1500
"""The most patches of a picture that is used whole."""
LEAST_CONTRAST = 0.01
"""A quarter of SIFT's usual threshold, so that a dark or faint object fills its budget too."""
EDGE = 3
"""Pixels. A patch this near the mask's outline sees as much background as object, and counts as background."""
DESCRIPTOR_LENGTH = 128
DESCRIPTOR_NORM = 512


@dataclass(frozen=True, eq=False)
class View:
    """An object in a keyframe.

    Attributes:
        track: the tracker's id of the object, or 0.
        box: the object's, in the picture.
        origin, zoom: a patch lies at `origin + (x, y) / zoom` in the picture.
        patches: (n, 5) x, y, size, angle in radians, and 1 for foreground or 0.
        descriptors: (n, 128) bytes.
    """

    frame: int
    time: float
    track: int
    box: Box
    origin: tuple[int, int]
    zoom: float
    patches: Floats = field(repr=False)
    descriptors: Image = field(repr=False)

    @cached_property
    def foreground(self) -> Ints:
        """The rows of the patches on the object."""
        return np.flatnonzero(self.patches[:, 4])

    def positions(self, rows: Ints) -> Floats:
        """Where patches lie in the picture, (n, 2)."""
        return np.asarray(self.patches[rows, :2] / self.zoom + self.origin, np.float32)


def view_of(keyframe: Keyframe) -> View:
    """The strongest patches on a keyframe's object, and a few around it."""
    sift = cv2.SIFT.create(PICTURE_PATCHES, contrastThreshold=LEAST_CONTRAST)
    keypoints, histograms = sift.detectAndCompute(keyframe.gray, None)
    found = np.array([(*k.pt, k.size, np.radians(k.angle), 1, k.response) for k in keypoints], np.float32).reshape(
        -1, 6
    )
    histograms = np.asarray(histograms if len(found) else (), np.float32).reshape(-1, DESCRIPTOR_LENGTH)

    rows = np.lexsort((*found[:, :4].T, -found[:, 5]))[:PICTURE_PATCHES]  # OpenCV's order is left to its threads
    if keyframe.mask is not None:
        inner = cv2.erode(keyframe.mask, np.ones((2 * EDGE + 1,) * 2, np.uint8))
        found[:, 4] = inner[found[:, 1].astype(int), found[:, 0].astype(int)] > 0
        inside = found[rows, 4] > 0
        rows = np.concatenate([rows[inside][:OBJECT_PATCHES], rows[~inside][:SURROUNDING_PATCHES]])

    roots = np.sqrt(histograms[rows] / np.maximum(histograms[rows].sum(axis=1, keepdims=True), 1))
    descriptors = np.minimum(np.rint(DESCRIPTOR_NORM * roots), 255).astype(np.uint8)
    place = (keyframe.frame, keyframe.time, keyframe.track, keyframe.box, keyframe.origin, keyframe.zoom)
    return View(*place, np.ascontiguousarray(found[rows, :5]), descriptors)
