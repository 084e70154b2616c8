"""One cue with what it has learned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from dotsrs.arrays import Floats
from dotsrs.recognition.classifiers import Classifier
from dotsrs.recognition.cue import Codebook, Cue, Features
from dotsrs.recognition.cues import cue_of


@dataclass(frozen=True, eq=False)
class Expert:
    cue: Cue
    codebook: Codebook
    classifier: Classifier

    def evidence(self, glimpses: Sequence[Features]) -> Floats:
        """A row for each glimpse: the mean over its own rows, which is (12) and (13) tempered."""
        rows = [self.cue.encode(features, self.codebook) for features in glimpses]
        counts = np.array(list(map(len, rows)))
        evidence = np.split(self.classifier.evidence(np.concatenate(rows)), counts.cumsum()[:-1])
        return np.array([own.sum(axis=0) / max(len(own), 1) for own in evidence])

    def arrays(self) -> dict[str, Floats]:
        classifier = {
            f"classifier/{part.name}": getattr(self.classifier, part.name) for part in fields(self.classifier)
        }
        return classifier | {f"codebook/{name}": array for name, array in self.codebook.items()}

    @classmethod
    def from_arrays(cls, name: str, arrays: Mapping[str, Floats]) -> Self:
        cue = cue_of(name)
        return cls(cue, under("codebook", arrays), cue.classifier(**under("classifier", arrays)))


def under(folder: str, arrays: Mapping[str, Floats]) -> dict[str, Floats]:
    """The arrays whose names start with `folder` and a slash, by the rest of their names."""
    return {name.partition("/")[2]: array for name, array in arrays.items() if name.startswith(f"{folder}/")}
