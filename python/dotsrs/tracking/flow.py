"""What OpenCV measures for the tracker: corners, and the flow of points."""

from typing import NamedTuple

import cv2
import numpy as np

from dotsrs.arrays import Floats, Image

WINDOW = (8, 8)
"""Pixels. OpenCV's Lucas-Kanade is vectorised in eights."""
PYRAMID_LEVELS = 3
CORNER_BLOCK = 3
"""Pixels over which a corner's gradients are gathered."""
LIGHT_CHANGE = 0.04
"""A change of brightness by more than this share is undone before the flow is measured."""

_FORWARD = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
_BACKWARD = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 4, 0.03)


class Arrivals(NamedTuple):
    """Where points went, (n, 2); how their windows differ there; by how much the way back misses the start."""

    positions: Floats
    mismatches: Floats
    round_trips: Floats


def corner_strengths(gray: Image) -> Floats:
    """Shi and Tomasi's measure at each pixel, in squared grey levels per pixel."""
    strengths = np.asarray(cv2.cornerMinEigenVal(gray, CORNER_BLOCK), np.float32)
    strengths *= 255**2 / 4
    return strengths


def follow(before: Image, after: Image, points: Floats, guesses: Floats) -> Arrivals:
    """Follow `points` from one picture into the next, starting the search at `guesses`."""
    if not len(points):
        return Arrivals(points, np.empty(0, np.float32), np.empty(0, np.float32))
    before = relit(before, after)
    positions, mismatches = _lucas_kanade(before, after, points, guesses, PYRAMID_LEVELS, _FORWARD)
    returned, _ = _lucas_kanade(after, before, positions, points.copy(), 0, _BACKWARD)
    return Arrivals(positions, mismatches, np.hypot(*(returned - points).T))


def relit(image: Image, like: Image) -> Image:
    """`image` under the light of `like`."""
    ratios = ((like[4::12, 4::12] + np.float32(1)) / (image[4::12, 4::12] + np.float32(1))).ravel()
    gain = float(np.sort(ratios)[len(ratios) // 2]) if len(ratios) else 1.0
    return np.asarray(cv2.convertScaleAbs(image, alpha=gain)) if abs(gain - 1) > LIGHT_CHANGE else image


def _lucas_kanade(
    before: Image, after: Image, points: Floats, guesses: Floats, levels: int, criteria: tuple[int, int, float]
) -> tuple[Floats, Floats]:
    positions, found, mismatches = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        points,
        guesses,
        winSize=WINDOW,
        maxLevel=levels,
        criteria=criteria,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=1e-5,
    )
    return np.asarray(positions, np.float32), np.where(found, mismatches, np.float32(np.inf)).ravel()
