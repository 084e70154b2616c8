from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pytest

import dotsrs
from dotsrs.scenes import Scene


def overlaps(box, boxes):
    both = (np.minimum(box[2:], boxes[:, 2:]) - np.maximum(box[:2], boxes[:, :2])).clip(0).prod(1)
    return both / (np.prod(box[2:] - box[:2]) + (boxes[:, 2:] - boxes[:, :2]).prod(1) - both)


@dataclass
class Run:
    """A rendered scene's truth beside the tracker's frames."""

    truths: list
    frames: list

    @property
    def ids(self):
        return {id_ for frame in self.frames for id_ in frame.objects.ids}

    def matches(self):
        for truth, frame in zip(self.truths, self.frames, strict=True):
            for actor, box in zip(truth.ids, truth.boxes, strict=True):
                overlap = overlaps(box, frame.objects.boxes)
                yield (actor, frame.objects.ids[overlap.argmax()], overlap.max()) if len(overlap) else (actor, 0, 0)

    @property
    def box(self):
        """The mean IoU of each true box with the best reported one."""
        return np.mean([overlap for _, _, overlap in self.matches()])

    @property
    def identity(self):
        """The share of its matched frames in which the worst-followed actor has its usual id."""
        seen = defaultdict(Counter)
        for actor, id_, overlap in self.matches():
            seen[actor][id_] += overlap > 0.3
        return min(max(counts.values()) / counts.total() for counts in seen.values())

    @property
    def jaccard(self):
        pairs = [(truth.mask > 0, frame.mask > 0) for truth, frame in zip(self.truths, self.frames, strict=True)]
        return np.mean([(a & b).sum() / (a | b).sum() for a, b in pairs])


@pytest.fixture
def run(tmp_path):
    """Renders a scene to a file and tracks it: `run(actors=..., options={"masks": True})`."""

    def render_and_track(size=(428, 240), frames=60, options=(), **scene):
        scene = Scene(size, frames, **scene)
        return Run(list(scene), list(dotsrs.track(scene.write(tmp_path / "scene.mp4"), **dict(options))))

    return render_and_track
