"""One label for each clip, with all the work on a clip done where the clip is tracked."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from functools import partial

from dotsrs import parallel
from dotsrs.arrays import Doubles
from dotsrs.errors import DotsrsError
from dotsrs.recognition.descriptions import describe_video
from dotsrs.recognition.model import Label, Model
from dotsrs.video import Source, pinned


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a model says of a clip.

    Attributes:
        label: None if nothing moves.
        probabilities: of the model's labels.
        fault: why only a part of the clip could be read.
    """

    label: Label | None
    probabilities: Doubles
    fault: str | None


def predict_each(model: Model, videos: Iterable[Source]) -> Generator[Prediction | DotsrsError]:
    """Each clip's prediction as it is ready, in order, or else the error that the clip gave."""
    return parallel.map_clips(partial(_predict, model), map(pinned, videos))


def _predict(model: Model, video: Source) -> Prediction:
    clip = describe_video(tuple(model.experts), video)
    probabilities, _ = model.judge(clip)
    return Prediction(model.labels[probabilities.argmax()] if clip.moves else None, probabilities, clip.fault)
