"""A trained model: its decisions and its file. It needs no scikit-learn, which is slow to import."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dotsrs import storage
from dotsrs.arrays import Doubles, Floats
from dotsrs.errors import ArgumentError, DotsrsError, StoredFileError
from dotsrs.recognition import glimpses
from dotsrs.recognition.cues import CUES
from dotsrs.recognition.descriptions import Description
from dotsrs.recognition.expert import Expert, under

KIND = "model"
VERSION = 1
MOST_LABELS = 128
LARGEST = 1e9
"""No trained number is so large, and sums of larger ones could overflow."""
NOTHING_MOVES = "nothing moves in it"

Label = str | int | float


@dataclass(frozen=True, eq=False)
class Model:
    """Experts whose weighted evidence adds up, as in (14).

    Attributes:
        weights: of each cue, by its name.
        experts: of the cues whose weight is not zero. The others need not be measured.
    """

    labels: tuple[Label, ...]
    weights: Mapping[str, float]
    experts: Mapping[str, Expert]
    seed: int

    def probabilities(self, evidence: Sequence[Floats]) -> Doubles:
        """(..., labels) from each expert's (..., length) evidence."""
        pairs = zip(self.experts.items(), evidence, strict=True)
        odds = np.sum([self.weights[name] * expert.classifier.scores(own) for (name, expert), own in pairs], 0, float)
        odds = np.exp(odds - odds.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def judge(self, clip: Description) -> tuple[Doubles, Doubles]:
        """The probabilities (labels,) of a whole clip and (glimpses, labels) of its glimpses; even if nothing moves."""
        if not clip.moves:
            return np.full(len(self.labels), 1 / len(self.labels)), np.empty((0, len(self.labels)))
        numbers = sorted({number for name in self.experts for number in clip.features[name]})
        whole, each = [], []
        for name, expert in self.experts.items():
            evidence = expert.evidence(list(clip.features[name].values()))
            whole.append(evidence.mean(axis=0))
            each.append(evidence[np.searchsorted(list(clip.features[name]), numbers, side="right") - 1])
        return self.probabilities(whole), self.probabilities(each)

    def save(self, path: storage.FilePath) -> None:
        arrays = {"weights": np.array(list(self.weights.values()), np.float32)}
        for place, cue in enumerate(self.weights):
            if cue in self.experts:
                arrays |= {f"{place}/{name}": array for name, array in self.experts[cue].arrays().items()}
        meta = {"labels": self.labels, "cues": list(self.weights), "seed": self.seed}
        storage.save(path, KIND, VERSION, meta, arrays)

    @classmethod
    def load(cls, path: storage.FilePath) -> Self:
        _, meta, arrays = storage.load(path, KIND, VERSION)
        try:
            model = cls._assemble(meta, arrays)
            model._try_out()
        except DotsrsError as error:
            raise StoredFileError(f"{os.fspath(path)}: {error}") from error
        except (ValueError, TypeError, LookupError, ArithmeticError, MemoryError) as error:
            raise StoredFileError(f"{os.fspath(path)}: the model is damaged: its parts do not fit together") from error
        return model

    @classmethod
    def _assemble(cls, meta: Mapping[str, Any], arrays: Mapping[str, Floats]) -> Self:
        match meta:
            case {"labels": [*labels], "cues": [*cues], "seed": int(seed)} if (
                2 <= len(set(labels)) == len(labels) <= MOST_LABELS
                and all(isinstance(label, Label) for label in labels)
                and all(array.dtype == np.float32 and (np.abs(array) < LARGEST).all() for array in arrays.values())
                and arrays["weights"].shape == (len(set(cues)),)
                and arrays["weights"].any()
                and len(cues) <= 2 * len(CUES)
            ):
                if unknown := [cue for cue in cues if str(cue).partition("=")[0] not in CUES]:
                    raise ArgumentError(f"its cue {unknown[0]!r:.40} is from a newer release; update dotsrs")
                weights = dict(zip(cues, arrays["weights"].tolist(), strict=True))
                used = {cue: under(str(place), arrays) for place, cue in enumerate(cues) if weights[cue]}
                return cls(tuple(labels), weights, {cue: Expert.from_arrays(cue, used[cue]) for cue in used}, seed)
        raise ValueError("no labels, cues and seed")

    def _try_out(self) -> None:
        """Arrays of wrong shapes fail here, and not in the middle of a job."""
        glimpse = glimpses.trial()
        for expert in self.experts.values():
            with np.errstate(divide="raise", over="raise", invalid="raise"):
                scores = expert.classifier.scores(expert.evidence([expert.cue.measure(glimpse)])[0])
            if scores.shape != (len(self.labels),) or not np.isfinite(scores).all():
                raise ValueError("not a score for each label")
