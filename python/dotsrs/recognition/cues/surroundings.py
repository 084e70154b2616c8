"""`surroundings`: the gradients and colours of the whole picture."""

import numpy as np

from dotsrs.arrays import Floats
from dotsrs.recognition import grids
from dotsrs.recognition.cue import Features
from dotsrs.recognition.fisher import FisherCue
from dotsrs.recognition.glimpses import Glimpse

CELL = 4
"""Pixels of the scene."""
COLOUR_GAIN = 0.4
"""Beside gradients, in the blocks that have both."""


class Surroundings(FisherCue):
    every = 4

    def measure(self, glimpse: Glimpse) -> Features:
        moment, (width, height) = glimpse.stretch.middle, glimpse.stretch.scene_size
        gradients = grids.gradients(moment.image((2 * width, 2 * height)), 2 * CELL)
        colours = grids.colours(moment.image((width, height), colour=True), CELL)
        return grids.compact(glimpse.without_others(gradients), glimpse.without_others(colours))

    def descriptors(self, features: Features) -> dict[str, Floats]:
        gradients, colours = features
        wide, narrow = (grids.blocks(gradients, side, 2, faint=grids.FAINT_GRADIENT) for side in (3, 2))
        both = np.hstack([COLOUR_GAIN * grids.blocks(colours, 2, 2)[:, :-2], narrow])
        return {"gradients": wide[grids.present(wide)], "both": both[grids.present(both)]}
