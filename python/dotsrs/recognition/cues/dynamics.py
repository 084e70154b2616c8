"""`dynamics`: how flow, its boundaries and the outline change over a stretch, in the object's own frame."""

import cv2
import numpy as np

from dotsrs.arrays import Floats
from dotsrs.recognition import grids
from dotsrs.recognition.cue import Codebook, Cue, Features
from dotsrs.recognition.glimpses import FILM_SIDE, Glimpse

CELL = 4
"""Pixels of the film."""
CELLS = 6
"""Along a side of the grid, after cells are blurred and merged."""
SPANS = 3
OUTLINE_GAIN = 0.7
"""Gradients also show the background, so they count less than flow."""

_MERGE = cv2.resize(
    cv2.GaussianBlur(np.eye(FILM_SIDE // CELL, dtype=np.float32), (1, 5), 0.7), (FILM_SIDE // CELL, CELLS)
)


class Dynamics(Cue):
    def measure(self, glimpse: Glimpse) -> Features:
        outline = np.concatenate([grids.gradients(image, CELL) for image in glimpse.film[1::2]], axis=2)
        channels = [
            _merged(grids.flows(glimpse.flows, CELL, SPANS)),
            _merged(grids.boundaries(glimpse.flows, CELL, SPANS)),
            OUTLINE_GAIN * _merged(outline),
        ]
        return (np.concatenate(channels, axis=2).astype(np.float16),)

    def encode(self, features: Features, codebook: Codebook) -> Floats:
        grid = features[0].astype(np.float32)
        return np.stack([grid.ravel(), grids.mirrored(grid).ravel()])


def _merged(grid: Floats) -> Floats:
    merged = np.tensordot(_MERGE, np.tensordot(_MERGE, grid, (1, 1)), (1, 1))
    return np.asarray(np.sqrt(merged / max(merged.sum(), 1e-6)), np.float32)
