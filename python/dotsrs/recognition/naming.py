"""A label for each object in a stream of frames, gathered along its track."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from dotsrs.arrays import Doubles, Floats
from dotsrs.errors import DamagedVideoError
from dotsrs.frames import Frame
from dotsrs.recognition.model import Model
from dotsrs.recognition.stretches import Stretch, cut
from dotsrs.recognition.subjects import of_object

MEMORY = 12
"""Glimpses after which older evidence starts to fade, so that a label can follow a change of action."""
CLOSE_LOOKS = 4
"""A new object is looked at in so many stretches in a row."""
LATER_EVERY = 4
"""After that, in one of so many."""
KEPT_STRETCHES = 100
"""How long the evidence of an object that is out of sight is kept."""


@dataclass
class _Track:
    """An object's mean evidence for each cue, how often each has looked, and the number of its latest stretch."""

    evidence: dict[str, Floats] = field(default_factory=dict)
    looks: Counter[str] = field(default_factory=Counter)
    probabilities: Doubles = field(init=False)
    stretches: int = 0
    last_seen: int = 0

    def update(self, model: Model, stretch: Stretch, id_: int) -> None:
        every = 1 if self.stretches < CLOSE_LOOKS else LATER_EVERY
        if self.stretches % every == 0:
            glimpse = of_object(stretch, id_)
            for name, expert in model.experts.items():
                if self.stretches % expert.cue.every == 0:
                    self._note(name, expert.evidence([expert.cue.measure(glimpse)])[0])
            self.probabilities = model.probabilities(list(self.evidence.values()))
        self.stretches += 1

    def _note(self, cue: str, evidence: Floats) -> None:
        self.looks[cue] += 1
        earlier = self.evidence.get(cue, evidence)
        self.evidence[cue] = earlier + (evidence - earlier) / min(self.looks[cue], MEMORY)


def annotate(model: Model, frames: Iterable[Frame]) -> Iterator[Frame]:
    """The frames with labels and confidences. Each waits, half a second at most, for the stretch that covers it."""
    waiting: deque[Frame] = deque()
    tracks: dict[int, _Track] = {}

    def noted() -> Iterator[Frame]:
        for frame in frames:
            waiting.append(frame)
            yield frame

    def labelled(until: float) -> Iterator[Frame]:
        while waiting and waiting[0].index <= until:
            yield _with_labels(model, waiting.popleft(), tracks)

    try:
        for number, stretch in enumerate(cut(noted())):
            for id_ in stretch.boxes:
                track = tracks.setdefault(id_, _Track())
                track.update(model, stretch, id_)
                track.last_seen = number
            yield from labelled(stretch.middle.frame.index)
            tracks = {id_: track for id_, track in tracks.items() if number - track.last_seen < KEPT_STRETCHES}
    except DamagedVideoError:
        yield from labelled(np.inf)
        raise
    yield from labelled(np.inf)


def _with_labels(model: Model, frame: Frame, tracks: dict[int, _Track]) -> Frame:
    """An object that came and went between two moments has the label None."""
    labels, confidences = np.full(len(frame.objects), None, object), np.zeros(len(frame.objects), np.float32)
    for row, id_ in enumerate(frame.objects.ids.tolist()):
        if id_ in tracks:
            probabilities = tracks[id_].probabilities
            labels[row], confidences[row] = model.labels[probabilities.argmax()], probabilities.max()
    return replace(frame, objects=replace(frame.objects, labels=labels, confidences=confidences))
