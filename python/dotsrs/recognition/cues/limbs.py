"""`limbs`: the edges at which parts of the object move past each other and past the background."""

from dotsrs.arrays import Floats
from dotsrs.recognition import grids
from dotsrs.recognition.fisher import Channel, FisherCue
from dotsrs.recognition.glimpses import Glimpse


class Limbs(FisherCue):
    channels = (Channel("boundaries", 2, 1, faint=0.002),)

    def grids(self, glimpse: Glimpse) -> list[Floats]:
        return [grids.boundaries(glimpse.flows, 6, spans=2)]
