"""A flat poster: a particular object to search for."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from dotsrs.arrays import Image
from dotsrs.scenes.actor import Actor, Gait, Parts
from dotsrs.scenes.canvas import Canvas, hsv
from dotsrs.scenes.sprite import Sprite, move

WIDTH = 0.72  # heights
SHAPES = 150
GRAIN = 0.04


@dataclass(frozen=True, kw_only=True)
class Cover(Actor):
    """A poster that tilts and changes size a little as it moves. One `seed` gives one poster in every scene."""

    height: float = 0.5

    @staticmethod
    def still(seed: int, height: int = 360) -> Image:
        """The poster of `seed` alone, as a BGR image `height` pixels high."""
        pixels = _poster(np.random.default_rng(seed), height).pixels
        return cast(Image, cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR))

    def paint(self, rng: Generator, resolution: float) -> Parts:
        return {"poster": _poster(rng, resolution)}

    def pose(self, parts: Parts, gait: Gait) -> list[Sprite]:
        turn, scale = 0.12 * math.sin(2.5 * gait.distance), 1 + 0.08 * math.sin(1.7 * gait.distance)
        return [parts["poster"].moved(move(0, -0.5, turn, scale))]

    def facing(self, heading: float) -> float:
        return 1  # Its mirror image would be another poster.


def _poster(rng: Generator, resolution: float) -> Sprite:
    canvas = Canvas((-WIDTH / 2, -0.5), (WIDTH / 2, 0.5), resolution)
    hue = rng.random()
    inks = [hsv(hue, 0.75, 0.55), hsv(hue + 0.1, 0.7, 0.95), hsv(hue + 0.5, 0.7, 0.8), hsv(hue, 0.1, 0.97)]
    inks.append(hsv(hue + 0.5, 0.6, 0.15))
    canvas.box(-1, -1, 2, 2, inks[0])
    for radius in np.geomspace(0.25, 0.018, SHAPES):
        x, y = rng.uniform((-WIDTH / 2, -0.5), (WIDTH / 2, 0.5))
        ink = inks[rng.integers(len(inks))]
        if rng.random() < 0.3:
            canvas.oval(x, y, radius / 2, ink, flatness=rng.uniform(0.6, 1.6))
        else:
            canvas.polygon(rng.uniform(-radius, radius, (rng.integers(3, 6), 2)) + np.array([x, y]), ink)

    title = rng.uniform(-0.42, 0.28)
    canvas.box(-1, title, 2, 0.14, inks[-1])
    for letter in range(7):
        corners = rng.integers(0, 3, (5, 2)) * (0.028, 0.042) + (0.09 * letter - 0.3, title + 0.028)
        for start, end in pairwise(corners):
            canvas.limb(start, end, 0.007, 0.007, inks[-2])
    return canvas.finish(rng, GRAIN)
