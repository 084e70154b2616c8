"""`motion` (13): each composition's flow less the object's, with its shift from the centre."""

import numpy as np

from dotsrs.recognition.cue import Cue, Features
from dotsrs.recognition.glimpses import Glimpse
from dotsrs.recognition.parts import MOST_COMPOSITIONS, spread
from dotsrs.recognition.stretches import STEPS

SPEED = 0.1
"""Extents a second. Faster flow counts by its logarithm."""
SPEED_GAIN = 0.3
"""Makes a flow count about as much as a shift."""


class Motion(Cue):
    needs_all_frames = True

    def measure(self, glimpse: Glimpse) -> Features:
        compositions = glimpse.own(glimpse.frame.compositions)
        some = spread(compositions, MOST_COMPOSITIONS)
        rate = glimpse.stretch.middle.frames / glimpse.stretch.seconds[STEPS // 2 - 1]
        flows = (some.flows - compositions.flows.sum(axis=0) / max(len(compositions), 1)) * rate / glimpse.extent
        return (np.c_[SPEED_GAIN * np.arcsinh(flows / SPEED), glimpse.shifts(some)].astype(np.float32),)
