"""`shape` (11): the pattern of the object's compositions."""

import numpy as np

from dotsrs import _native
from dotsrs.recognition.cue import Cue, Features
from dotsrs.recognition.glimpses import Glimpse

CELLS = 30


class Shape(Cue):
    needs_all_frames = True

    def measure(self, glimpse: Glimpse) -> Features:
        grid = _native.distance_grid(glimpse.shifts(glimpse.own(glimpse.frame.compositions)), CELLS)
        return (grid.reshape(1, -1).astype(np.float16),)
