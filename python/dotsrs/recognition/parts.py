"""The parts and compositions of Ommer et al., which three of their cues share."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from dotsrs import _native
from dotsrs.arrays import Floats
from dotsrs.frames import Dots
from dotsrs.recognition import words
from dotsrs.recognition.cue import Codebook, Cue, Features
from dotsrs.recognition.glimpses import Glimpse

WORDS = 100
SIDE = 96
"""Pixels of the crop that an object's patches are cut from, so that they scale with it."""
RADIUS = 0.15
"""Extents round a composition within which a point is a part of it."""
MOST_POINTS = 128
MOST_COMPOSITIONS = 24


def spread(dots: Dots, most: int) -> Dots:
    """At most so many of the dots, evenly from the oldest to the youngest."""
    return dots[:: max(1, -(-len(dots) // most))]


class PartsCue(Cue):
    """A cue whose first feature is the localized feature histograms of points, with a codebook of them."""

    needs_all_frames = True

    def learn(self, samples: Sequence[Features], rng: Generator) -> Codebook:
        rows = words.sample([features[0].astype(np.float32) for features in samples], WORDS, rng)
        return {"words": words.learn(rows, WORDS, rng)}

    def occurrences(self, features: Features, codebook: Codebook) -> Floats:
        """(points, words) a one for each point's word."""
        return np.eye(WORDS, dtype=np.float32)[words.nearest(features[0].astype(np.float32), codebook["words"])]


class CompositionsCue(PartsCue):
    """A cue that sees the object's compositions as mixtures of words."""

    def measure(self, glimpse: Glimpse) -> Features:
        points = glimpse.shifts(spread(glimpse.own(glimpse.frame.points), MOST_POINTS))
        compositions = glimpse.shifts(spread(glimpse.own(glimpse.frame.compositions), MOST_COMPOSITIONS))
        histograms = _native.localized_histograms(glimpse.crop(SIDE), np.asarray((points + 0.5) * SIDE - 0.5))
        return histograms.astype(np.float16), points, compositions

    def mixtures(self, features: Features, codebook: Codebook) -> Floats:
        """(compositions, words) a of (12): the share of each word among a composition's points."""
        _, points, compositions = features
        members = np.linalg.norm(compositions[:, None] - points, axis=2) <= RADIUS
        shares = members / np.maximum(members.sum(axis=1, keepdims=True), 1)
        return np.asarray(shares @ self.occurrences(features, codebook), np.float32)
