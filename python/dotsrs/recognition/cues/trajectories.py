"""`trajectories`: the paths of the points of the whole picture that move over the background."""

import numpy as np

from dotsrs.arrays import Floats
from dotsrs.recognition.cue import Features
from dotsrs.recognition.fisher import FisherCue
from dotsrs.recognition.glimpses import Glimpse
from dotsrs.recognition.stretches import STEPS, same_dots

LEAST_SPEED = 0.025
"""Picture sides a second. Slower points stand still."""
LEAST_STEPS = 4
"""Of a stretch, in which a point must be seen."""
MOST_POINTS = 256


class Trajectories(FisherCue):
    def measure(self, glimpse: Glimpse) -> Features:
        points, size = glimpse.frame.points, np.array(glimpse.frame.size)
        velocities, seen = np.zeros((len(points), STEPS, 2)), np.zeros(len(points))
        for step, moment in enumerate(glimpse.stretch.moments[1:]):
            here, there = same_dots(points, moment.frame.points)
            velocities[here, step] = glimpse.stretch.velocities[step][there] / np.sqrt(size.prod())
            seen[here] += 1
        speeds = np.linalg.norm(velocities, axis=2).mean(axis=1)
        own = np.isin(points.objects, (0, *glimpse.ids)) | (len(glimpse.others) == 0)
        kept = np.flatnonzero(own & (seen >= LEAST_STEPS) & (speeds > LEAST_SPEED))
        kept = kept[:: len(kept) // MOST_POINTS + 1]
        places = points.positions[kept] / size - 0.5
        return velocities[kept].clip(-100, 100).astype(np.float16), places.astype(np.float16)

    def descriptors(self, features: Features) -> dict[str, Floats]:
        velocities, places = (array.astype(np.float32) for array in features)
        speeds = np.linalg.norm(velocities, axis=2).mean(axis=1, keepdims=True) + LEAST_SPEED
        across, down = velocities[..., 0] / speeds, velocities[..., 1] / speeds
        rest = down, np.log(speeds), np.abs(places[:, :1]), places[:, 1:]
        return {"paths": np.block([[across, *rest], [-across, *rest]])}
