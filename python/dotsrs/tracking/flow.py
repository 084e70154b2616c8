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

SCOUTS = 64
SURPRISE = 0.5
"""A point that ends further from its guess, in pixels, is sought again through the pyramid."""
MISMATCH, MISMATCH_MEDIANS = 1.0, 2.0
"""So is one whose windows differ by more than so many grey levels plus so many times the usual."""

_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)


class Arrivals(NamedTuple):
    """Where points went, (n, 2); how their windows differ there; by how much the way back misses the start; and
    by what factor the light has changed."""

    positions: Floats
    mismatches: Floats
    round_trips: Floats
    gain: float


def corner_strengths(gray: Image) -> Floats:
    """Shi and Tomasi's measure at each pixel, in squared grey levels per pixel."""
    strengths = np.asarray(cv2.cornerMinEigenVal(gray, CORNER_BLOCK), np.float32)
    strengths *= 255**2 / 4
    return strengths


def follow(before: Image, after: Image, points: Floats, guesses: Floats) -> Arrivals:
    """Follow `points` from one picture into the next, starting the search at `guesses`.

    A few scouts find how far the camera's shake has put all guesses off. Most points then lie right at their
    guess; only the others pay for the pyramid and for the way back.
    """
    round_trips = np.zeros(len(points), np.float32)
    if not len(points):
        return Arrivals(points, round_trips, round_trips, 1.0)
    if (gain := _gain(before, after)) != 1:
        before = np.asarray(cv2.convertScaleAbs(before, alpha=gain))
    scouts = slice(None, None, len(points) // SCOUTS + 1)
    scouted, _ = _lucas_kanade(before, after, points[scouts], guesses[scouts], PYRAMID_LEVELS)
    guesses = guesses + _median(scouted - guesses[scouts])
    positions, mismatches = _lucas_kanade(before, after, points, guesses, 0)
    surprising = _distances(positions, guesses) > SURPRISE
    lost = np.flatnonzero(surprising | (mismatches > MISMATCH + MISMATCH_MEDIANS * _median(mismatches[scouts])))
    if len(lost):
        positions[lost], mismatches[lost] = _lucas_kanade(before, after, points[lost], guesses[lost], PYRAMID_LEVELS)
        returned, _ = _lucas_kanade(after, before, positions[lost], points[lost], 0)
        round_trips[lost] = _distances(returned, points[lost])
    return Arrivals(positions, mismatches, round_trips, gain)


def _gain(before: Image, after: Image) -> float:
    ratios = ((after[4::12, 4::12] + np.float32(1)) / (before[4::12, 4::12] + np.float32(1))).ravel()
    gain = float(_median(ratios)) if len(ratios) else 1.0
    return gain if abs(gain - 1) > LIGHT_CHANGE else 1.0


def _lucas_kanade(before: Image, after: Image, points: Floats, guesses: Floats, levels: int) -> tuple[Floats, Floats]:
    positions, found, mismatches = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        np.ascontiguousarray(points),
        guesses.copy(),
        winSize=WINDOW,
        maxLevel=levels,
        criteria=_CRITERIA,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=1e-5,
    )
    return np.asarray(positions, np.float32), np.where(found, mismatches, np.float32(np.inf)).ravel()


def _distances(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.abs((a - b).view(np.complex64)).ravel(), np.float32)


def _median(values: Floats) -> Floats:
    """Along the first axis; `np.median` takes five times as long on so few values."""
    return np.asarray(np.sort(values, axis=0)[len(values) // 2])
