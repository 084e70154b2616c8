"""`surroundings`: the gradients and colours of the whole picture."""

from dotsrs.arrays import Floats
from dotsrs.recognition import grids
from dotsrs.recognition.fisher import Channel, FisherCue
from dotsrs.recognition.glimpses import Glimpse


class Surroundings(FisherCue):
    every = 2
    channels = (Channel("gradients", 3, 2, faint=0.1), Channel("colours", 2, 2))

    def grids(self, glimpse: Glimpse) -> list[Floats]:
        moment, (width, height) = glimpse.stretch.middle, glimpse.stretch.scene_size
        gradients = grids.gradients(moment.image((2 * width, 2 * height)), 8)
        colours = grids.colours(moment.image((width, height), colour=True), 4)
        return [glimpse.without_others(grid) for grid in (gradients, colours)]
