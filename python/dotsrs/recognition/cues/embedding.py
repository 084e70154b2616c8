"""`embedding`: what a pretrained image network sees in a crop of the object, and in the picture round it."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from dotsrs.arrays import Floats
from dotsrs.errors import ArgumentError
from dotsrs.recognition import dinov2
from dotsrs.recognition.classifiers import Ridge
from dotsrs.recognition.cue import Codebook, Cue, Features
from dotsrs.recognition.glimpses import Glimpse

NETWORK = "facebook/dinov2-small"
CROP_SIDE = 12 * dinov2.PATCH
GRAY = 116


class Embedding(Cue):
    classifier = Ridge
    every = 8

    def __init__(self, network: str = NETWORK) -> None:
        self._name, self._network = network, dinov2.load(network)

    def measure(self, glimpse: Glimpse) -> Features:
        width, height = (dinov2.PATCH * round(side / 8) for side in glimpse.stretch.scene_size)
        scene = glimpse.without_others(glimpse.stretch.middle.image((width, height), colour=True), GRAY)
        vectors = np.concatenate([self._network.embed(image) for image in (glimpse.crop(CROP_SIDE), scene)])
        return ((vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).reshape(1, -1).astype(np.float16),)

    def learn(self, samples: Sequence[Features], rng: Generator) -> Codebook:
        return {"signature": self._network.signature}

    def encode(self, features: Features, codebook: Codebook) -> Floats:
        if not np.array_equal(codebook["signature"], self._network.signature):
            raise ArgumentError(f"{self._name}: it is not the network that the model was trained with")
        return super().encode(features, codebook)
