"""`embedding`: what a pretrained image network sees in a crop of the object, and in the picture round it.

They are two cues, so that each gets its own weight: the surroundings give an action away, and mislead on a category.
"""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from dotsrs.arrays import Floats, Image
from dotsrs.errors import ArgumentError
from dotsrs.recognition import dinov2, pictures
from dotsrs.recognition.classifiers import Ridge
from dotsrs.recognition.cue import Codebook, Cue, Features
from dotsrs.recognition.glimpses import Glimpse

NETWORK = "facebook/dinov2-small"
CROP_PATCHES = 14
"""Along the side of a square crop. Others have as many in all."""
CROP_MARGIN = 1.1
LEAST_SIDE = 0.6
"""Of a crop, in extents."""
SCENE_PATCH = 10
"""Pixels of the scene along the side of a patch."""
GRAY = 116


class _Embedding(Cue):
    classifier = Ridge

    def __init__(self, network: str = NETWORK) -> None:
        self._name = network
        dinov2.load(network)  # so that it fails now if it must

    @property
    def _network(self) -> dinov2.Network:
        """Not kept, so that a model sent to a cluster does not carry it."""
        return dinov2.load(self._name)

    @abstractmethod
    def image(self, glimpse: Glimpse) -> Image: ...

    def measure(self, glimpse: Glimpse) -> Features:
        vectors = self._network.embed(self.image(glimpse))
        return ((vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).reshape(1, -1).astype(np.float16),)

    def learn(self, samples: Sequence[Features], rng: Generator) -> Codebook:
        return {"signature": self._network.signature}

    def encode(self, features: Features, codebook: Codebook) -> Floats:
        if not np.array_equal(codebook["signature"], self._network.signature):
            raise ArgumentError(f"{self._name}: it is not the network that the model was trained with")
        return super().encode(features, codebook)


class ObjectEmbedding(_Embedding):
    every = 4

    def image(self, glimpse: Glimpse) -> Image:
        """Tight and within the picture, since the network would describe the background as readily."""
        size = np.array(glimpse.frame.size)
        reach = np.maximum(CROP_MARGIN * (glimpse.box[2:] - glimpse.box[:2]), LEAST_SIDE * glimpse.extent) / 2
        left, top = np.clip(glimpse.center - reach, 0, size - 1).astype(int)
        right, bottom = np.maximum(glimpse.center + reach, [left + 1, top + 1]).astype(int)
        crop = glimpse.stretch.middle.image(glimpse.frame.size, colour=True)[top:bottom, left:right]
        stretch = np.clip(crop.shape[1] / crop.shape[0], 1 / 4, 4) ** 0.5
        columns, rows = round(CROP_PATCHES * stretch), round(CROP_PATCHES / stretch)
        return pictures.resized(crop, (dinov2.PATCH * columns, dinov2.PATCH * rows))


class SceneEmbedding(_Embedding):
    every = 8
    doubt = 2  # among few clips, the place matches the label by chance

    def image(self, glimpse: Glimpse) -> Image:
        width, height = (dinov2.PATCH * round(side / SCENE_PATCH) for side in glimpse.stretch.scene_size)
        return glimpse.without_others(glimpse.stretch.middle.image((width, height), colour=True), GRAY)
