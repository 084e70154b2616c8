"""`texture`: the gradients and colours of the object."""

import cv2
import numpy as np

from dotsrs.arrays import Floats
from dotsrs.recognition import grids
from dotsrs.recognition.cue import Features
from dotsrs.recognition.fisher import FisherCue
from dotsrs.recognition.glimpses import Glimpse

SIDE = 96
CELL = 6


class Texture(FisherCue):
    every = 2

    def measure(self, glimpse: Glimpse) -> Features:
        crop = glimpse.crop(SIDE)
        gray = np.asarray(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), np.uint8)
        return grids.compact(grids.gradients(gray, CELL), grids.colours(crop, CELL))

    def descriptors(self, features: Features) -> dict[str, Floats]:
        gradients, colours = features
        return {
            "gradients": grids.blocks(gradients, 3, faint=grids.FAINT_GRADIENT),
            "colours": grids.blocks(colours, 2),
        }
