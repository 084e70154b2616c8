"""`flow`: the flow of the whole picture and its boundaries, less the camera's."""

from dotsrs.arrays import Floats
from dotsrs.recognition import grids
from dotsrs.recognition.fisher import Channel, FisherCue
from dotsrs.recognition.glimpses import Glimpse


class Flow(FisherCue):
    every = 2
    channels = (Channel("flows", 2, 1, faint=0.25, sparse=True), Channel("boundaries", 2, 1, faint=0.05, sparse=True))

    def grids(self, glimpse: Glimpse) -> list[Floats]:
        flows = glimpse.stretch.flows
        return [glimpse.without_others(grid) for grid in (grids.flows(flows, 4, 3), grids.boundaries(flows, 4, 2))]
