"""`texture`: the gradients and colours of the object."""

import cv2
import numpy as np

from dotsrs.arrays import Floats
from dotsrs.recognition import grids
from dotsrs.recognition.fisher import Channel, FisherCue
from dotsrs.recognition.glimpses import Glimpse

SIDE = 96


class Texture(FisherCue):
    every = 2
    channels = (Channel("gradients", 3, 1, faint=0.1), Channel("colours", 2, 1))

    def grids(self, glimpse: Glimpse) -> list[Floats]:
        crop = glimpse.crop(SIDE)
        return [grids.gradients(np.asarray(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY)), 6), grids.colours(crop, 6)]
