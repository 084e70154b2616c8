"""How often a model is right on clips that it has not seen."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from dotsrs.arrays import Ints
from dotsrs.datasets import Example
from dotsrs.errors import DatasetError
from dotsrs.recognition import training
from dotsrs.recognition.cues import Names
from dotsrs.recognition.descriptions import Description
from dotsrs.recognition.model import Model

FOLDS = 5

Labelled = Sequence[tuple[Example, Description]]


@dataclass(frozen=True, eq=False)
class Verdict:
    """What a model said of a clip.

    Attributes:
        label: None if nothing moves.
        right_frames: how many frames got the true label from their half second alone.
    """

    clip: Description = field(repr=False)
    truth: str
    label: str | None
    confidence: float
    right_frames: float

    @classmethod
    def of(cls, model: Model, example: Example, clip: Description) -> Self:
        whole, each = model.judge(clip)
        if not clip.moves:
            return cls(clip, str(example.label), None, 0, 0)
        right = np.mean([model.labels[best] == example.label for best in each.argmax(axis=1)])
        return cls(clip, str(example.label), str(model.labels[whole.argmax()]), whole.max(), right * clip.moving_frames)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Rates are averaged over the true labels, as in (15). A clip or a frame without a label counts as an error."""

    verdicts: list[Verdict]

    @property
    def labels(self) -> list[str]:
        return sorted({label for verdict in self.verdicts for label in (verdict.truth, verdict.label) if label})

    @property
    def confusion(self) -> Ints:
        """Counts of clips, with a row for each true label. A last column has those that got no label."""
        places = {label: place for place, label in enumerate([*self.labels, None])}
        counts = np.zeros((len(places) - 1, len(places)), np.int64)
        for verdict in self.verdicts:
            counts[places[verdict.truth], places[verdict.label]] += 1
        return counts

    @property
    def per_video(self) -> float:
        return self._rate([(verdict.label == verdict.truth, 1) for verdict in self.verdicts])

    @property
    def per_frame(self) -> float:
        return self._rate([(verdict.right_frames, verdict.clip.frames) for verdict in self.verdicts])

    def _rate(self, counts: list[tuple[float, int]]) -> float:
        truths = np.unique([verdict.truth for verdict in self.verdicts], return_inverse=True)[1]
        right, all_ = (np.bincount(truths, column) for column in np.transpose(counts))
        return float(np.mean(right / all_))


def cross_validate(clips: Labelled, cues: Names = None) -> Evaluation:
    """Judge each fold by a model of the others."""
    folds = folds_of([example for example, _ in clips])
    verdicts: dict[int, Verdict] = {}
    for fold in np.unique(folds):
        model = _fit([clips[place] for place in np.flatnonzero(folds != fold).tolist()], cues)
        verdicts |= {place: Verdict.of(model, *clips[place]) for place in np.flatnonzero(folds == fold).tolist()}
    return Evaluation([verdicts[place] for place in sorted(verdicts)])


def validate(clips: Labelled, test: Labelled, cues: Names = None) -> Evaluation:
    """Judge the clips of `test` by a model of `clips`."""
    model = _fit(clips, cues)
    return Evaluation([Verdict.of(model, *clip) for clip in test])


def folds_of(examples: Sequence[Example]) -> Ints:
    """Each clip's fold: its group's place among the sorted groups, modulo five. A clip with no group is its own."""
    groups = [(example.group or "", "" if example.group else f"{example.label}/{example.path}") for example in examples]
    places = {group: place for place, group in enumerate(sorted(set(groups)))}
    folds = np.array([places[group] % FOLDS for group in groups])
    for label in sorted({str(example.label) for example in examples}):
        if len({fold for fold, example in zip(folds, examples, strict=True) if example.label == label}) < 2:
            raise DatasetError(
                f"all clips of {label!r} fall in one fold, with none left to learn from: add more groups"
            )
    return folds


def check_apart(examples: Sequence[Example], test: Sequence[Example]) -> None:
    """Refuse a test that would not measure what it seems to."""
    faults: dict[str, Set[object]] = {
        "training has no clip of the label": {e.label for e in test} - {e.label for e in examples},
        "training and test share the clip": {e.path.resolve() for e in test} & {e.path.resolve() for e in examples},
        "training and test share the group": {e.group for e in test if e.group} & {e.group for e in examples},
    }
    for fault, cases in faults.items():
        if cases:
            raise DatasetError(f"{fault} {min(map(str, cases))!r}")


def _fit(clips: Labelled, cues: Names) -> Model:
    examples, descriptions = zip(*clips, strict=True)
    if len({example.label for example, clip in clips if clip.moves}) < 2:
        raise DatasetError(
            "something moves in the training clips of fewer than two labels, so there is nothing to learn"
        )
    labels, groups = [str(example.label) for example in examples], [example.group for example in examples]
    return training.fit(descriptions, labels, groups, cues, seed=0)
