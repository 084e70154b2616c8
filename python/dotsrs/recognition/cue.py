"""What a cue is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dotsrs.arrays import Floats
from dotsrs.recognition.classifiers import Classifier, Svm
from dotsrs.recognition.glimpses import Glimpse

Features = tuple[NDArray[np.floating], ...]
"""What a cue measures in one glimpse."""
Codebook = Mapping[str, Floats]
"""What a cue learns without labels."""


class Cue(ABC):
    """One kind of evidence. It measures a glimpse once, and encodes that as rows, each of which a classifier scores.

    Attributes:
        every: it looks at one glimpse in this many, a power of two.
        needs_all_frames: whether it suffers if only the moments are tracked, as the paper's cues do.
        doubt: the nats of held-out likelihood that each unit of its weight must earn, beside other cues.
    """

    classifier: ClassVar[type[Classifier]] = Svm
    every: ClassVar[int] = 1
    needs_all_frames: ClassVar[bool] = False
    doubt: ClassVar[float] = 0

    @abstractmethod
    def measure(self, glimpse: Glimpse) -> Features:
        """The slow part, which depends on no training. Its result is kept, so it should be small."""

    def learn(self, samples: Sequence[Features], rng: Generator) -> Codebook:
        return {}

    def encode(self, features: Features, codebook: Codebook) -> Floats:
        """(rows, length); there may be no rows."""
        return features[0].astype(np.float32)
