"""Glimpses of motion that the tracker makes no object of."""

import cv2
import numpy as np

from dotsrs.arrays import Doubles, Image
from dotsrs.recognition.glimpses import Glimpse
from dotsrs.recognition.pictures import mapped
from dotsrs.recognition.stretches import STEPS, Stretch

STIR_LEVELS = 13
"""Gray levels by which a spot must change for something to stir there."""
EDGE_LEVELS = 9
"""Spots that change by more then give its box."""
BORDER = 0.02
"""The share of a picture's sides within which what comes into view blurs with what was there."""


def of_stir(stretch: Stretch) -> Glimpse | None:
    """Where the picture changes in a way that the camera does not explain.

    This finds what has no outline to track, such as surf, or a skydiver who fills the picture.
    """
    size = np.array(stretch.middle.frame.size)
    columns, rows = (np.arange(side) + 0.5 for side in stretch.scene_size)
    places = np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2) * size / stretch.scene_size
    # A slip in the camera's estimate shows towards one end only.
    change = np.minimum(_change(stretch, 0, places), _change(stretch, STEPS, places))
    change = np.asarray(cv2.blur(change, (3, 3))).ravel()
    if change.max() < STIR_LEVELS:
        return None
    return Glimpse(stretch, np.percentile(places[change > EDGE_LEVELS], [10, 90], axis=0).ravel())


def _change(stretch: Stretch, end: int, places: Doubles) -> Image:
    """The gray levels by which each pixel of the middle moment leaves the range round its place in another."""
    images = stretch.middle.image(stretch.scene_size), stretch.scene(stretch.moments[end], stretch.views[end])
    now, then = (cv2.GaussianBlur(image, (3, 3), 0) for image in images)
    then = cv2.convertScaleAbs(then, alpha=float(np.median((now[::4, ::4] + 1.0) / (then[::4, ::4] + 1.0))))
    around = np.ones((3, 3), np.uint8)
    excess = np.maximum(cv2.subtract(now, cv2.dilate(then, around)), cv2.subtract(cv2.erode(then, around), now))
    across, down = np.abs(mapped(stretch.views[end], places) / stretch.middle.frame.size - 0.5).T
    return np.asarray(excess * (np.maximum(across, down) < 0.5 - BORDER).reshape(excess.shape), np.uint8)
