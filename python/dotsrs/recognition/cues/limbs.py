"""`limbs`: the edges at which parts of the object move past each other and past the background."""

from dotsrs.arrays import Floats
from dotsrs.recognition import grids
from dotsrs.recognition.cue import Features
from dotsrs.recognition.fisher import FisherCue
from dotsrs.recognition.glimpses import Glimpse

CELL = 6
"""Pixels of the film."""
FAINT = 0.002
"""The mean bin of a block that is hardly more than noise, in extents a second over two pixels."""


class Limbs(FisherCue):
    def measure(self, glimpse: Glimpse) -> Features:
        return grids.compact(grids.boundaries(glimpse.flows, CELL, spans=2))

    def descriptors(self, features: Features) -> dict[str, Floats]:
        return {"boundaries": grids.blocks(features[0], 2, faint=FAINT)}
