"""A car with turning wheels."""

import math
from dataclasses import dataclass

from numpy.random import Generator

from dotsrs.scenes.actor import Actor, Gait, Parts
from dotsrs.scenes.canvas import Canvas, hsv
from dotsrs.scenes.sprite import Sprite, move

WHEEL_RADIUS = 0.22  # heights
AXLES = (-0.74, 0.76)  # heights from the middle
SPOKES = 5
GRAIN = 0.035


@dataclass(frozen=True, kw_only=True)
class Car(Actor):
    """A car from the side, two and a half times as long as high."""

    height: float = 0.22

    def paint(self, rng: Generator, resolution: float) -> Parts:
        paint = hsv(rng.choice([0, 0.06, 0.13, 0.48, 0.6]), rng.uniform(0.7, 0.9), rng.uniform(0.7, 0.9))
        glass, black, chrome = hsv(0.56, 0.4, 0.42), hsv(0.6, 0.15, 0.13), hsv(0.6, 0.04, 0.88)
        rear = rng.uniform(-0.9, -0.6)

        body = Canvas((-1.3, -1.03), (1.3, -0.1), resolution)
        roof = [(rear - 0.28, -0.62), (rear, -0.96), (rear + 0.15, -1), (0.15, -1), (0.3, -0.95), (0.64, -0.63)]
        nose = [(1.1, -0.56), (1.22, -0.46), (1.24, -0.18)]
        body.polygon([(-1.22, -0.18), (-1.22, -0.56), *roof, *nose], paint)
        body.polygon([(rear - 0.13, -0.64), (rear + 0.08, -0.91), (0.23, -0.91), (0.51, -0.64)], glass)
        for x in (-0.52, 0):
            body.polygon([(x, -0.64), (x + 0.12, -0.91), (x + 0.2, -0.91), (x + 0.08, -0.64)], glass * 1.6)
        body.box(-0.2, -0.93, 0.07, 0.3, paint)
        body.box(-1.22, -0.27, 2.45, 0.09, paint * 0.6)
        for step in range(22):
            body.box(-1.1 + step / 10, -0.46 + step % 2 * 0.05, 0.1, 0.05, chrome)
        for x in (-0.17, 0.5):
            body.box(x, -0.63, 0.012, 0.42, paint * 0.45)
            body.box(x - 0.3, -0.57, 0.12, 0.03, black)
        body.oval(1.14, -0.49, 0.07, hsv(0.14, 0.3, 1), flatness=1.4)
        body.box(-1.23, -0.56, 0.08, 0.12, hsv(0, 0.9, 0.6))
        for x in AXLES:
            body.oval(x, -0.31, 0.26, black, flatness=1.4)
            body.limb((x * 1.45, -0.23), (x * 1.6, -0.23), 0.045, 0.045, chrome)

        wheel = Canvas((-0.24, -0.24), (0.24, 0.24), resolution)
        wheel.oval(0, 0, WHEEL_RADIUS, black * 1.4)
        wheel.oval(0, 0, 0.145, chrome)
        for spoke in range(SPOKES):
            angle = math.tau * spoke / SPOKES
            wheel.oval(0.09 * math.cos(angle), 0.09 * math.sin(angle), 0.035, black)
        return {"body": body.finish(rng, GRAIN), "wheel": wheel.finish(rng, GRAIN)}

    def pose(self, parts: Parts, gait: Gait) -> list[Sprite]:
        wheels = [parts["wheel"].moved(move(x, -WHEEL_RADIUS, gait.distance / WHEEL_RADIUS)) for x in AXLES]
        return [parts["body"], *wheels]
