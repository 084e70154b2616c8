"""`flow`: the flow of the whole picture less the camera's, its boundaries, and the gradients where it has any."""

import numpy as np

from dotsrs.arrays import Floats
from dotsrs.recognition import grids
from dotsrs.recognition.cue import Features
from dotsrs.recognition.fisher import FisherCue
from dotsrs.recognition.glimpses import Glimpse

CELL = 4
"""Pixels of the flow."""
FAINT_FLOW = 0.25
"""The mean bin of a block that is hardly more than noise, in pixels a second."""
FAINT_BOUNDARY = 0.05
LEAST = 0.3
"""Blocks whose scaled histograms sum to less are still, and left out."""


class Flow(FisherCue):
    every = 2

    def measure(self, glimpse: Glimpse) -> Features:
        stretch = glimpse.stretch
        flows, boundaries = grids.flows(stretch.flows, CELL, spans=3), grids.boundaries(stretch.flows, CELL, spans=2)
        gradients = grids.gradients(stretch.middle.image(stretch.scene_size), 2 * CELL)
        return grids.compact(glimpse.without_others(flows), glimpse.without_others(boundaries), gradients)

    def descriptors(self, features: Features) -> dict[str, Floats]:
        flows, boundaries, gradients = features
        fine = grids.blocks(boundaries, 2, faint=FAINT_BOUNDARY)
        coarse = grids.blocks(grids.halved(boundaries), 2, faint=FAINT_BOUNDARY)
        flowing, moving = grids.blocks(flows, 2, faint=FAINT_FLOW), grids.present(fine, LEAST)
        return {
            "flows": flowing[grids.present(flowing, LEAST)],
            "fine": fine[moving],
            "coarse": coarse[grids.present(coarse, LEAST)],
            "outlines": np.hstack([grids.blocks(gradients, 2, faint=grids.FAINT_GRADIENT)[moving, :-2], fine[moving]]),
        }
