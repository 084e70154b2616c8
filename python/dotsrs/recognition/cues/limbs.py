"""`limbs`: the edges at which parts of the object move past each other and past the background."""

import numpy as np

from dotsrs.arrays import Floats
from dotsrs.recognition import grids
from dotsrs.recognition.cue import Features
from dotsrs.recognition.fisher import FisherCue
from dotsrs.recognition.glimpses import Glimpse
from dotsrs.recognition.stretches import STEPS

CELL = 6
"""Pixels of the film."""
FAINT = 0.002
"""The mean bin of a block that is hardly more than noise, in extents a second over two pixels."""


class Limbs(FisherCue):
    def measure(self, glimpse: Glimpse) -> Features:
        outline = grids.gradients(glimpse.film[STEPS // 2], CELL)
        return grids.compact(grids.boundaries(glimpse.flows, CELL, spans=3), outline)

    def descriptors(self, features: Features) -> dict[str, Floats]:
        boundaries, outline = features
        middle = grids.blocks(boundaries[:, :, 2:4], 3, faint=FAINT)
        return {
            "boundaries": grids.blocks(boundaries, 3, faint=FAINT),
            "outlines": np.hstack([grids.blocks(outline, 3, faint=grids.FAINT_GRADIENT)[:, :-2], middle]),
        }
