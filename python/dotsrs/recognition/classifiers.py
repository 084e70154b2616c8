"""The classifiers of cues. scikit-learn fits them; they are kept as plain arrays and decide by matrix products.

Each turns a glimpse's rows into evidence, which may be averaged over a clip or a track, and evidence into scores.
An SVM's rows are unrelated things, so it scores each and averages those; a ridge's are averaged first.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from dotsrs.arrays import Floats, Ints

SVM_COST = 10.0
"""C, the price of a row on the wrong side of the margin."""
SVM_SLOPE = 3.0
"""The log-odds of a pair of labels at the margin."""
SVM_TESTING = 8
"""A held-out clip is judged on so many times the rows that it trains with."""
RIDGE = 0.1
"""The penalty on a linear classifier's weights, over the rows' mean squared distance from their mean."""
RIDGE_SLOPE = 5.0
"""The log-odds between a perfect match and a perfect mismatch."""
RIDGE_PARTS = 4


class Sample(NamedTuple):
    """The rows that stand for a clip when it is trained on, and when it is held out."""

    training: Floats
    testing: Floats


@dataclass(frozen=True, eq=False)
class Svm:
    """One-against-one support vector machines with an RBF kernel.

    Attributes:
        mean: (length,) taken from rows first, which keeps float32 distances exact enough.
        scale: (1,) the root of the kernel's gamma, by which rows are then multiplied.
        support: (vectors, length) so shifted and scaled.
        weights: (vectors, pairs) for the pairs of labels (0, 1), (0, 2), ... (1, 2), ...
        offsets: (pairs,)
    """

    mean: Floats
    scale: Floats
    support: Floats
    weights: Floats
    offsets: Floats

    @staticmethod
    def sample(rows: Floats, most: int, rng: Generator) -> Sample:
        """Of a clip's rows, at `most` so many to train on."""
        some = rng.permutation(rows)[: SVM_TESTING * most].copy()
        return Sample(some[:most], some)

    @classmethod
    def fit(cls, rows: Floats, labels: Ints) -> Self:
        """`labels` are 0, 1, ... with none left out."""
        from sklearn.svm import SVC

        mean = rows.mean(axis=0)
        scale = np.array([(2 * _spread(rows)) ** -0.5], np.float32)
        rows = (rows - mean) * scale
        svc = SVC(C=SVM_COST, kernel="precomputed", class_weight="balanced").fit(_kernel(rows, rows), labels)
        owners, pairs = labels[svc.support_], np.transpose(np.triu_indices(len(svc.classes_), 1))
        weights = np.zeros((len(owners), len(pairs)), np.float32)
        for column, (first, second) in zip(weights.T, pairs, strict=True):
            column[owners == first] = svc.dual_coef_[second - 1, owners == first]
            column[owners == second] = svc.dual_coef_[first, owners == second]
        sign = np.float32(-1 if len(pairs) == 1 else 1)  # scikit-learn turns the sign for two classes
        return cls(mean, scale, rows[svc.support_], sign * weights, sign * svc.intercept_.astype(np.float32))

    def decisions(self, rows: Floats) -> Floats:
        """(rows, pairs) positive for the first label of a pair."""
        return _kernel((rows - self.mean) * self.scale, self.support) @ self.weights + self.offsets

    def evidence(self, rows: Floats) -> Floats:
        """(rows, labels) log-probabilities, from the pairs' odds as Price et al. couple them."""
        labels = round((2 * len(self.offsets) + 0.25) ** 0.5 + 0.5)
        first, second = np.triu_indices(labels, 1)
        against = np.zeros((len(rows), labels, labels), np.float32)
        against[:, second, first] = SVM_SLOPE * self.decisions(rows)
        against[:, first, second] = -against[:, second, first]
        return np.asarray(-np.logaddexp.reduce(against, axis=2))

    def scores(self, evidence: Floats) -> Floats:
        return evidence


@dataclass(frozen=True, eq=False)
class Ridge:
    """A linear classifier, for rows that are far longer than there are clips.

    Attributes:
        weights: (length, labels)
        offsets: (labels,)
    """

    weights: Floats
    offsets: Floats

    @staticmethod
    def sample(rows: Floats, most: int, rng: Generator) -> Sample:
        """The means of a clip's rows and of its parts, since a short look at an object must be judged too."""
        count = min(RIDGE_PARTS, most - 1, len(rows))
        means = np.array([part.mean(axis=0) for part in [rows, *(np.array_split(rows, count) if count > 1 else [])]])
        return Sample(means, means[:1])

    @classmethod
    def fit(cls, rows: Floats, labels: Ints) -> Self:
        """`labels` are 0, 1, ... with none left out."""
        from sklearn import linear_model

        rows, counts = evened(rows), np.bincount(labels)
        targets = RIDGE_SLOPE * (np.eye(len(counts), dtype=np.float32)[labels] - 1 / len(counts))
        ridge = linear_model.Ridge(alpha=RIDGE * _spread(rows), copy_X=False)
        ridge.fit(rows, targets, counts.mean() / counts[labels])
        return cls(ridge.coef_.T.astype(np.float32), ridge.intercept_.astype(np.float32))

    def evidence(self, rows: Floats) -> Floats:
        return rows

    def scores(self, evidence: Floats) -> Floats:
        """(..., labels) log-probabilities, up to a constant."""
        return evened(evidence) @ self.weights + self.offsets


Classifier = Svm | Ridge


def evened(rows: Floats) -> Floats:
    """Signed roots, scaled to unit length, so that what comes in bursts does not drown the rest."""
    roots = np.abs(rows)
    roots /= np.maximum(roots.sum(axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.copysign(np.sqrt(roots, out=roots), rows, out=roots))


def _spread(rows: Floats) -> float:
    """The mean squared distance of rows from their mean."""
    return max(float(rows.var(axis=0).sum()), 1e-6)


def _kernel(rows: Floats, others: Floats) -> Floats:
    exponents = (2 * rows) @ others.T
    exponents -= np.einsum("ij,ij->i", rows, rows)[:, None]
    exponents -= np.einsum("ij,ij->i", others, others)
    exponents.clip(-50, 0, out=exponents)  # further down lie slow subnormal numbers
    return np.asarray(np.exp(exponents, out=exponents))
