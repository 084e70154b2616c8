"""The scikit-learn face of recognition."""

import logging
from collections.abc import Hashable, Iterable, Iterator
from math import isfinite
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import exceptions
from sklearn.base import BaseEstimator, ClassifierMixin

from dotsrs.arrays import Doubles
from dotsrs.errors import ArgumentError, DotsrsError
from dotsrs.frames import Frame
from dotsrs.recognition import naming, training
from dotsrs.recognition.cues import Names
from dotsrs.recognition.descriptions import Clips, Description, describe
from dotsrs.recognition.model import NOTHING_MOVES, Label, Model
from dotsrs.storage import FilePath

_log = logging.getLogger(__name__)


class NotFittedError(DotsrsError, exceptions.NotFittedError):  # type: ignore[misc]
    """A recognizer that was neither fitted nor loaded."""


class Recognizer(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns categories or actions from one label per clip.

        model = Recognizer().fit(["a.mp4", "b.mp4", "c.mp4", "d.mp4"], ["car", "car", "dog", "dog"])
        model.predict(["new.mp4"])

    Wherever it takes videos, it also takes what `dotsrs.recognition.describe` gives.

    Args:
        cues: names, as a list or with commas. "default" stands for the default ones.
        seed: for the codebooks and the choice of training rows.

    Attributes:
        classes_: (labels,) sorted.
        no_label_: what `predict` gives where nothing moves: "" if the labels are text, else -1 or below them all.
            It is of their kind, as scikit-learn's metrics need, and these count it as an error.
        weights_: each cue's learned weight, by its name.
    """

    def __init__(self, cues: Names = "default", seed: int = 0) -> None:
        self.cues = cues
        self.seed = seed

    def fit(self, videos: Clips, labels: Iterable[Label], groups: Iterable[Hashable] | None = None) -> Self:
        """Learn from clips. Those of one group, such as one person or camera, are held out together for calibration."""
        videos = videos if isinstance(videos, str) else list(videos)
        labels = [label.item() if isinstance(label, np.generic) else label for label in labels]
        groups = [None] * len(labels) if groups is None else list(groups)
        if not len(videos) == len(labels) == len(groups):
            raise ArgumentError(
                f"{len(videos)} videos need as many labels and groups, not {len(labels)}, {len(groups)}"
            )
        texts = all(isinstance(label, str) and label for label in labels)
        numbers = all(isinstance(label, int | float) and isfinite(label) for label in labels)
        if not (texts or numbers):
            raise ArgumentError("labels must be all text or all numbers, with none missing")
        if not isinstance(self.seed, int | np.integer) or self.seed < 0:
            raise ArgumentError(f"seed must be a whole number from 0 up, not {self.seed!r}")
        training.check_labels(labels)
        return self._adopt(training.train(describe(videos, self.cues), labels, groups, self.cues, int(self.seed)))

    def predict_proba(self, videos: Clips) -> Doubles:
        """(videos, labels) in the order of `classes_`. A clip in which nothing moves has equal probabilities."""
        return np.reshape([self._model.judge(clip)[0] for clip in self._described(videos)], (-1, len(self.classes_)))

    def predict(self, videos: Clips) -> NDArray[Any]:
        """(videos,) the likeliest labels. A clip in which nothing moves has `no_label_`, with a warning."""
        clips = self._described(videos)
        labels = self.classes_[[self._model.judge(clip)[0].argmax() for clip in clips]]
        moves = [clip.moves for clip in clips]
        return labels if all(moves) else np.where(moves, labels, self.no_label_)

    def annotate(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """The frames of `track(video, pictures=True)`, lazily, with `objects.labels` and `objects.confidences`."""
        return naming.annotate(self._model, frames)

    def save(self, path: FilePath) -> None:
        """Write the model as one file, atomically."""
        self._model.save(path)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a model. No file can make this run code; a damaged or foreign one raises `StoredFileError`."""
        model = Model.load(path)
        return cls(list(model.weights), model.seed)._adopt(model)

    @property
    def _model(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError("this Recognizer has no model yet: call fit or Recognizer.load")
        return self.model_

    def _adopt(self, model: Model) -> Self:
        self.model_: Model = model
        self.classes_ = np.array(model.labels)
        lowest = min(model.labels)
        self.no_label_ = "" if isinstance(lowest, str) else min(-1, lowest - 1)
        self.weights_ = dict(model.weights)
        return self

    def _described(self, videos: Clips) -> list[Description]:
        clips = describe(videos, list(self._model.experts))
        for clip in clips:
            if not clip.moves:
                _log.warning("%s: %s, so it gets no label", clip.name, NOTHING_MOVES)
        return clips
