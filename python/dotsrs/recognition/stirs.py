"""Glimpses of motion that the tracker makes no object of."""

from dataclasses import replace

import cv2
import numpy as np

from dotsrs.arrays import Bools, Doubles, Floats
from dotsrs.recognition.glimpses import LEAST_EXTENT, Glimpse
from dotsrs.recognition.stretches import STEPS, Stretch

LEAST_CHANGE = 5
"""Gray levels by which a spot must change for something to stir there."""
LEAST_SPEED = 2.5
"""It must also flow by so many of `Stretch.flows`' pixels a second. Noise and a slip of the camera do only one."""
CLEAR_CHANGE = 20
"""Gray levels of change that need no flow to bear them out. An arm is too thin to have any."""
SPOT = 5
"""Pixels of the scene along a spot's side."""
BORDER = 0.05
"""The share of a picture's sides within which what comes into view blurs with what was there."""


def of_stir(stretch: Stretch) -> Glimpse | None:
    """Where the picture changes and flows in a way that the camera does not explain.

    This finds what has no outline to track, such as surf, and what hardly shifts, such as a walker who comes closer.
    """
    change = _change(stretch, LEAST_CHANGE)
    if not change.any():
        return None
    speeds = cv2.resize(np.linalg.norm(stretch.flows, axis=3).mean(axis=0), stretch.scene_size)
    box = _box(stretch, change**2 * ((speeds > LEAST_SPEED) | (change > CLEAR_CHANGE)))
    return None if box is None else Glimpse(stretch, box)


def with_stir(glimpse: Glimpse) -> Glimpse:
    """A small object may be one waving hand of two. Its box takes in what else changes, if its crop can show both."""
    if glimpse.extent > LEAST_EXTENT:
        return glimpse
    other = _box(glimpse.stretch, _change(glimpse.stretch, CLEAR_CHANGE) ** 2)
    if other is None:
        return glimpse
    first, last = np.minimum(glimpse.box[:2], other[:2]), np.maximum(glimpse.box[2:], other[2:])
    return replace(glimpse, box=np.concatenate([first, last])) if max(last - first) < LEAST_EXTENT else glimpse


def _box(stretch: Stretch, weights: Floats) -> Doubles | None:
    """The box, in the picture, round most of the weight of the scene's pixels."""
    rows, columns = np.nonzero(weights)
    if not len(rows):
        return None
    places = (np.column_stack([columns, rows]) + 0.5) * stretch.middle.frame.size / stretch.scene_size
    return np.percentile(places, [10, 90], axis=0, weights=weights[rows, columns], method="inverted_cdf").ravel()


def _change(stretch: Stretch, least: float) -> Floats:
    """The gray levels by which each spot of the middle moment differs from both ends, if that is more than `least`."""
    # What is covered or uncovered by the thing, or by a slip in the camera's estimate, shows towards one end only.
    change = cv2.blur(np.minimum(_difference(stretch, 0), _difference(stretch, STEPS)), (SPOT, SPOT))
    return np.asarray(change * (change > least), np.float32)


def _difference(stretch: Stretch, end: int) -> Floats:
    images = stretch.middle.image(stretch.scene_size), stretch.scene(stretch.moments[end], stretch.views[end])
    now, then = (cv2.GaussianBlur(image, (3, 3), 0).astype(np.float32) for image in images)
    gain = np.median((now[::4, ::4] + 1) / (then[::4, ::4] + 1))
    return np.asarray(np.abs(now - gain * then) * _stays_in_view(stretch, end), np.float32)


def _stays_in_view(stretch: Stretch, end: int) -> Bools:
    width, height = stretch.scene_size
    left, top = round(BORDER * width), round(BORDER * height)
    inner = np.pad(np.ones((height - 2 * top, width - 2 * left), np.uint8), [(top, top), (left, left)])
    return np.asarray(stretch.seen_through(inner, stretch.views[end]) & inner, bool)
