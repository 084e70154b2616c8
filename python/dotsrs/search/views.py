"""A keyframe as patches: SIFT's keypoints, with RootSIFT descriptors."""

from dataclasses import dataclass, field
from functools import cached_property
from math import radians

import cv2
import numpy as np

from dotsrs.arrays import Floats, Image, Ints
from dotsrs.search.foreground import Box
from dotsrs.search.keyframes import LEAST_AREA, Keyframe

PIXELS_PER_PATCH = 100
"""An object's budget: from 400 to 900 patches."""
SURROUNDING_SHARE = 0.25
"""So many more are kept around it. They give away background that has leaked into a mask."""
PICTURE_PATCHES = 1500
"""The most patches of a picture that is used whole."""
GRID = 6
"""They are spread over this many cells each way, so that clutter cannot crowd out a faint object."""
DETECTED_PATCHES = 5000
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
    """The strongest patches on a keyframe's object and a few around it, or those of each part of a whole picture."""
    sift = cv2.SIFT.create(DETECTED_PATCHES, contrastThreshold=LEAST_CONTRAST)
    keypoints, histograms = sift.detectAndCompute(keyframe.gray, None)
    patches = np.array([(*k.pt, k.size, radians(k.angle), 1) for k in keypoints], np.float32).reshape(-1, 5)
    histograms = np.asarray(histograms if len(patches) else (), np.float32).reshape(-1, DESCRIPTOR_LENGTH)

    rows = np.lexsort((*patches.T, [-k.response for k in keypoints]))  # OpenCV's order is left to its threads
    x, y = patches[rows, :2].astype(np.int64).T
    if keyframe.mask is None:
        height, width = keyframe.gray.shape
        rows = rows[_in_turns(y * GRID // height * GRID + x * GRID // width)][:PICTURE_PATCHES]
    else:
        inside = cv2.erode(keyframe.mask, np.ones((2 * EDGE + 1, 2 * EDGE + 1), np.uint8))[y, x] > 0
        patches[rows, 4] = inside
        budget = max(cv2.countNonZero(keyframe.mask), LEAST_AREA) // PIXELS_PER_PATCH
        rows = np.concatenate([rows[inside][:budget], rows[~inside][: round(SURROUNDING_SHARE * budget)]])

    roots = np.sqrt(histograms[rows] / np.maximum(histograms[rows].sum(axis=1, keepdims=True), 1))
    descriptors = np.minimum(np.rint(DESCRIPTOR_NORM * roots), 255).astype(np.uint8)
    place = (keyframe.frame, keyframe.time, keyframe.track, keyframe.box, keyframe.origin, keyframe.zoom)
    return View(*place, patches[rows], descriptors)


def _in_turns(cells: Ints) -> Ints:
    """An order that takes the first row of each cell, then the second of each, and so on."""
    by_cell = np.argsort(cells, kind="stable")
    turns = np.arange(len(cells)) - np.searchsorted(cells[by_cell], cells[by_cell])
    return by_cell[np.lexsort((by_cell, turns))]
