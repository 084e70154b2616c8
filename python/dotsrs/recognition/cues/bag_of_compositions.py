"""`bag-of-compositions`: the mean mixture of words of the object's compositions, with no layout."""

import numpy as np

from dotsrs.arrays import Floats
from dotsrs.recognition.cue import Codebook, Features
from dotsrs.recognition.parts import CompositionsCue


class BagOfCompositions(CompositionsCue):
    def encode(self, features: Features, codebook: Codebook) -> Floats:
        mixtures = self.mixtures(features, codebook)
        return np.asarray(np.sqrt(mixtures.sum(axis=0, keepdims=True) / max(len(mixtures), 1)))
