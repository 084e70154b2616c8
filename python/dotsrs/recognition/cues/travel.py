"""`travel`: the object's speed and direction over the background. No other default cue tells left from right."""

import numpy as np

from dotsrs.recognition.cue import Cue, Features
from dotsrs.recognition.glimpses import Glimpse

SPEED = 0.5
"""Extents a second. Faster travel counts by its logarithm."""


class Travel(Cue):
    def measure(self, glimpse: Glimpse) -> Features:
        velocities = np.arcsinh(glimpse.velocities / SPEED)
        mean = velocities.mean(axis=0)
        return (np.r_[mean, np.abs(mean), 2 * velocities.std(axis=0)][None].astype(np.float32),)
