"""A moving thing over one stretch, which is what every cue describes."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from dotsrs.arrays import Doubles, Floats, Image, Ints
from dotsrs.frames import Dots, Frame, Objects, Segments
from dotsrs.recognition.pictures import dense_flows, mapped
from dotsrs.recognition.stretches import STEPS, Stretch, cut
from dotsrs.video import Picture

MARGIN = 1.25
"""A crop's side over the longer side of the box."""
LEAST_EXTENT = 80
"""Pixels. A smaller crop would show nothing more when magnified, and is often a mere limb, so it takes in more."""
FILM_SIDE = 48
"""Pixels at which a thing's motion is measured."""
Value = TypeVar("Value", np.uint8, np.float32)


@dataclass(frozen=True, eq=False)
class Glimpse:
    """A thing over one stretch.

    Attributes:
        box: x0, y0, x1, y1 in the middle moment.
        ids: the objects that make up the thing; none if only the picture's change shows it.
        others: (n, 4) boxes of things that are not to count as its surroundings.
    """

    stretch: Stretch
    box: Doubles
    ids: tuple[int, ...] = ()
    others: Floats = field(default_factory=lambda: np.empty((0, 4), np.float32))

    @property
    def frame(self) -> Frame:
        """The middle one."""
        return self.stretch.middle.frame

    @property
    def center(self) -> Doubles:
        return np.asarray(self.box[:2] + self.box[2:]) / 2

    @property
    def extent(self) -> float:
        """The side, in pixels, of the square that is the thing's own frame."""
        return max(MARGIN * float(max(self.box[2:] - self.box[:2])), LEAST_EXTENT)

    def own(self, dots: Dots) -> Dots:
        """The points or compositions that lie on the thing."""
        return dots[self._holds(dots)]

    def _holds(self, dots: Dots) -> Ints:
        if self.ids:
            return np.flatnonzero((dots.objects == np.c_[list(self.ids)]).any(axis=0))
        return np.flatnonzero(((dots.positions >= self.box[:2]) & (dots.positions < self.box[2:])).all(axis=1))

    def shifts(self, dots: Dots) -> Floats:
        """(n, 2) from the centre to each dot, in extents."""
        return ((dots.positions - self.center) / self.extent).astype(np.float32)

    @cached_property
    def velocities(self) -> Doubles:
        """(STEPS, 2) how the thing moves over the background in each step, in extents a second."""
        velocities = np.zeros((STEPS, 2))
        for step, moment in enumerate(self.stretch.moments[1:]):
            if len(own := self._holds(moment.frame.points)):
                velocities[step] = np.median(self.stretch.velocities[step][own], axis=0)
        return velocities / self.extent

    def crop(self, side: int) -> Image:
        """(side, side, 3) the thing in the middle moment, BGR."""
        return self.stretch.middle.crop(self.center, self.extent, side, colour=True)

    @cached_property
    def film(self) -> list[Image]:
        """The thing in each moment, gray, from a camera that follows it at its mean velocity."""
        times = np.r_[0, self.stretch.seconds.cumsum()]
        path = self.center + np.outer(times - times[STEPS // 2], self.velocities.mean(axis=0) * self.extent)
        places = zip(self.stretch.moments, self.stretch.views, path, strict=True)
        return [moment.crop(mapped(view, center[None])[0], self.extent, FILM_SIDE) for moment, view, center in places]

    @cached_property
    def flows(self) -> Floats:
        """(STEPS, side, side, 2) the flow of `film` over the background, in extents a second."""
        flows = dense_flows(pairwise(self.film))
        flows /= FILM_SIDE * self.stretch.seconds[:, None, None, None].astype(np.float32)
        return np.asarray(flows + self.velocities.mean(axis=0).astype(np.float32))

    def without_others(self, grid: NDArray[Value], blank: float = np.nan) -> NDArray[Value]:
        """A grid or image of the whole picture, with `blank` where `others` lie and the thing does not."""
        scale = np.tile(np.divide(grid.shape[1::-1], self.frame.size), 2)
        hidden = np.zeros(grid.shape[:2], bool)
        for box, is_other in [*((box, True) for box in self.others), (self.box, False)]:
            x0, y0, x1, y1 = np.maximum(box * scale + is_other * np.array([-1, -1, 2, 2]), 0).astype(int)
            hidden[y0:y1, x0:x1] = is_other
        grid = grid.copy()
        grid[hidden] = blank
        return grid


def trial() -> Glimpse:
    """A glimpse of a made-up picture with one dot."""
    image = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    ids, place = np.ones(1, np.int64), np.full((1, 2), 24, np.float32)
    dots, objects = Dots(ids, place, 0 * place, ids, ids), Objects(ids, np.c_[place - 9, place + 9], place)
    segments = Segments(ids, np.eye(3)[None], place, ids == 0)
    frame = Frame(0, 0, (64, 48), np.eye(3), True, objects, dots, dots, segments, picture=Picture.from_array(image))
    return Glimpse(next(cut([frame])), objects.boxes[0].astype(np.float64), (1,))
