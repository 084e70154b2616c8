"""`appearance` (12): each composition's mixture of words, with its shift from the centre."""

import numpy as np

from dotsrs.arrays import Floats
from dotsrs.recognition.cue import Codebook, Features
from dotsrs.recognition.parts import CompositionsCue

SHIFT_GAIN = 2
"""Makes a shift count about as much as a mixture."""


class Appearance(CompositionsCue):
    def encode(self, features: Features, codebook: Codebook) -> Floats:
        return np.hstack([np.sqrt(self.mixtures(features, codebook)), SHIFT_GAIN * features[2]], dtype=np.float32)
