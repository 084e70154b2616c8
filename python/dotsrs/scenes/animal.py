"""A four-legged animal."""

import math
from dataclasses import dataclass

from numpy.random import Generator

from dotsrs.scenes.actor import Actor, Gait, Parts, jointed
from dotsrs.scenes.canvas import Canvas, hsv
from dotsrs.scenes.sprite import Sprite, move

BACK, THIGH = 0.52, 0.24  # heights
STRIDE = 1.3  # heights per cycle
GRAIN = 0.05


@dataclass(frozen=True, kw_only=True)
class Animal(Actor):
    """A spotted dog that trots."""

    height: float = 0.19

    def paint(self, rng: Generator, resolution: float) -> Parts:
        coat = hsv(rng.uniform(0.05, 0.1), rng.uniform(0.35, 0.8), rng.uniform(0.7, 0.9))
        dark, pale = coat * 0.35, hsv(0.1, 0.1, 0.95)

        body = Canvas((-0.6, -0.5), (0.9, 0.25), resolution)
        body.limb((-0.36, -0.03), (0.26, 0), 0.155, 0.19, coat)
        body.limb((0.3, -0.04), (0.49, -0.3), 0.15, 0.1, coat)
        for x, y, radius, shade in rng.uniform((-0.42, -0.1, 0.025, 0), (0.33, 0.06, 0.065, 1), (14, 4)):
            body.oval(x, y, radius, dark if shade < 0.65 else pale, flatness=1.2)
        body.limb((0.35, -0.24), (0.52, -0.13), 0.022, 0.022, hsv(rng.random(), 0.8, 0.75))
        body.limb((0.58, -0.31), (0.78, -0.28), 0.08, 0.055, pale)
        body.oval(0.53, -0.35, 0.13, coat, flatness=1.1)
        body.limb((0.47, -0.41), (0.43, -0.27), 0.045, 0.055, dark)
        body.oval(0.59, -0.38, 0.02, dark * 0.3)
        body.oval(0.82, -0.3, 0.03, dark * 0.3)

        thigh, shin, tail = (Canvas((-0.11, -0.11), (0.12, 0.36), resolution) for _ in range(3))
        thigh.limb((0, 0), (0, THIGH), 0.1, 0.052, coat * 0.88)
        shin.limb((0, 0), (0, 0.23), 0.052, 0.038, coat * 0.88)
        shin.limb((0, 0.24), (0.06, 0.25), 0.04, 0.032, pale)
        tail.limb((0, 0), (0, 0.3), 0.05, 0.025, dark)
        canvases = {"body": body, "thigh": thigh, "shin": shin, "tail": tail}
        return {name: canvas.finish(rng, GRAIN) for name, canvas in canvases.items()}

    def pose(self, parts: Parts, gait: Gait) -> list[Sprite]:
        phase = math.tau * gait.distance / STRIDE
        body = move(0, -BACK + 0.025 * gait.swing * math.sin(phase) ** 2)

        def leg(x: float, lag: float) -> list[Sprite]:
            swing, bend = 0.5 * math.sin(phase + lag), -0.9 * max(math.cos(phase + lag), 0)
            root = body @ move(x, 0)
            return jointed(parts["thigh"], parts["shin"], root, THIGH, gait.swing * swing, gait.swing * bend)

        tail = parts["tail"].moved(body @ move(-0.46, -0.1, 2.3 + 0.3 * gait.swing * math.sin(2 * phase)))
        far, near = [*leg(-0.36, 0), *leg(0.27, math.pi)], [*leg(-0.36, math.pi), *leg(0.27, 0)]
        return [tail, *far, *near, parts["body"].moved(body)]
