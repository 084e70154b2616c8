"""What all moving things in a scene share: a path, a size and a look."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dotsrs.arrays import Doubles
from dotsrs.errors import ArgumentError
from dotsrs.scenes.canvas import Point
from dotsrs.scenes.sprite import Sprite, move

SETTLING_TIME = 0.08  # seconds, either side of a start or stop, in which limbs begin or cease to swing
FULL_SWING_SPEED = 0.3  # actor heights per second

Parts = dict[str, Sprite]


class Gait(NamedTuple):
    """Where an actor is in its movement.

    Attributes:
        time: seconds since the first frame.
        distance: covered so far, in the actor's heights.
        swing: from 0 at rest to 1 under way.
    """

    time: float
    distance: float
    swing: float


@dataclass(frozen=True)
class Actor(ABC):
    """A moving thing.

    Attributes:
        path: places (x, y) of its lowest point, in fractions of the first frame's width and height; the ground
            lies below y = 0.56. They are reached at equal intervals from the first frame to the last, so a place
            given twice is a pause. The path is fixed to the ground, not to the camera, and may leave the picture.
        height: as a fraction of the picture's.
        seed: chooses its look; by default the scene does.
    """

    path: Sequence[Point]
    _: KW_ONLY
    height: float = 0.3
    seed: int | None = None

    def __post_init__(self) -> None:
        if not len(self.path) or any(np.shape(place) != (2,) or not np.isfinite(place).all() for place in self.path):
            raise ArgumentError(f"path must list at least one place (x, y), not {self.path}")
        if not self.height > 0:
            raise ArgumentError(f"height must be positive, not {self.height}")

    @abstractmethod
    def paint(self, rng: Generator, resolution: float) -> Parts:
        """Its rigid parts. The unit is its height."""

    @abstractmethod
    def pose(self, parts: Parts, gait: Gait) -> list[Sprite]:
        """Its parts from back to front, facing right and standing on the origin."""

    def facing(self, heading: float) -> float:
        """1 if it is drawn as posed and -1 if mirrored, when it heads right (1) or left (-1)."""
        return heading

    def locate(self, time: float, duration: float, aspect: float) -> tuple[Doubles, Gait]:
        """The map from its pose to the scene, and its gait, at `time` of `duration` seconds."""
        places = np.array(self.path, float) * (aspect, 1)
        times = np.linspace(0, duration, len(places))
        steps = np.diff(places, axis=0, prepend=places[:1])
        covered = np.cumsum(np.hypot(*steps.T)) / self.height
        before, now, after = np.interp([time - SETTLING_TIME, time, time + SETTLING_TIME], times, covered)
        swing = min((after - before) / (2 * SETTLING_TIME * FULL_SWING_SPEED), 1)

        sideways = np.flatnonzero(steps[:, 0])
        begun = sideways[times[sideways - 1] <= time]
        heading = np.sign(steps[begun[-1] if len(begun) else sideways[0], 0]) if len(sideways) else 1
        x, y = (float(np.interp(time, times, values)) for values in places.T)
        return move(x, y, scale=self.height) @ np.diag([self.facing(heading), 1, 1]), Gait(time, now, swing)


def jointed(upper: Sprite, lower: Sprite, root: Doubles, length: float, swing: float, bend: float) -> list[Sprite]:
    """A limb that hangs from `root`, with a joint `length` down it. Positive angles, in radians, are forwards."""
    top = root @ move(turn=-swing)
    return [lower.moved(top @ move(0, length, -bend)), upper.moved(top)]
