"""How the view of a scene moves."""

import math
from dataclasses import dataclass

import numpy as np

from dotsrs.arrays import Doubles, Size
from dotsrs.errors import ArgumentError
from dotsrs.scenes.sprite import move

SHAKE_FREQUENCIES = np.array([0.3, 0.7, 1.6, 3.1])  # Hz
SHAKE_AMPLITUDES = np.array([0.012, 0.007, 0.003, 0.0012])  # picture heights, and radians


@dataclass(frozen=True)
class Camera:
    """A camera, fixed by default. The three motions combine.

    Attributes:
        shake: 1 is a hand-held camera.
        pan: how far the view moves to the right over the clip, in picture widths.
        zoom: how many times larger things are in the last frame than in the first.
    """

    shake: float = 0
    pan: float = 0
    zoom: float = 1

    def __post_init__(self) -> None:
        if not self.zoom > 0:
            raise ArgumentError(f"zoom must be positive, not {self.zoom}")

    def view(self, size: Size, time: float, progress: float, seed: int, nearness: float = 1) -> Doubles:
        """The map to pixels from the scene, whose unit is the picture's height. Nearer layers shift further."""
        width, height = size
        phases = np.random.default_rng(seed).uniform(0, math.tau, (3, len(SHAKE_FREQUENCIES)))
        waves = np.sin(phases + math.tau * SHAKE_FREQUENCIES * time) - np.sin(phases)
        x, y, roll = self.shake * waves @ SHAKE_AMPLITUDES
        x += self.pan * progress * width / height
        lens = move((width - 1) / 2, (height - 1) / 2, roll / 2, height * self.zoom**progress)
        return lens @ move(-width / height / 2 - nearness * x, -0.5 - nearness * y)
