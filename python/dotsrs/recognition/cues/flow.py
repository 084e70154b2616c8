"""`flow`: the flow of the whole picture and its boundaries, less the camera's."""

from dotsrs.arrays import Floats
from dotsrs.recognition import grids
from dotsrs.recognition.cue import Features
from dotsrs.recognition.fisher import FisherCue
from dotsrs.recognition.glimpses import Glimpse

CELL = 4
"""Pixels of the flow."""
FAINT = 0.05
"""The mean bin of a block of boundaries that is hardly more than noise, in pixels a second over two pixels."""
LEAST = 0.3
"""Blocks whose scaled histograms sum to less are still, and left out."""


class Flow(FisherCue):
    every = 2

    def measure(self, glimpse: Glimpse) -> Features:
        return grids.compact(glimpse.without_others(grids.boundaries(glimpse.stretch.flows, CELL, spans=2)))

    def descriptors(self, features: Features) -> dict[str, Floats]:
        fine, coarse = (
            grids.blocks(features[0], 2, faint=FAINT),
            grids.blocks(grids.halved(features[0]), 2, faint=FAINT),
        )
        return {"fine": grids.present(fine, LEAST), "coarse": grids.present(coarse, LEAST)}
