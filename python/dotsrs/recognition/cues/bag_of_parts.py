"""`bag-of-parts`: the words at the points of the whole picture, with no segmentation and no layout."""

import numpy as np

from dotsrs import _native
from dotsrs.arrays import Floats
from dotsrs.recognition.cue import Codebook, Features
from dotsrs.recognition.glimpses import Glimpse
from dotsrs.recognition.parts import PartsCue, spread

MOST_POINTS = 400


class BagOfParts(PartsCue):
    every = 2

    def measure(self, glimpse: Glimpse) -> Features:
        width, height = glimpse.stretch.scene_size
        size = 2 * width, 2 * height
        points = spread(glimpse.frame.points, MOST_POINTS).positions * np.divide(size, glimpse.frame.size)
        image = glimpse.stretch.middle.image(size, colour=True)
        return (_native.localized_histograms(image, points.astype(np.float32)).astype(np.float16),)

    def encode(self, features: Features, codebook: Codebook) -> Floats:
        occurrences = self.occurrences(features, codebook)
        return np.asarray(np.sqrt(occurrences.sum(axis=0, keepdims=True) / max(len(occurrences), 1)))
