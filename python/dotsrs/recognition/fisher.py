"""Cues that pool local descriptors into Fisher vectors."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from dotsrs.arrays import Floats
from dotsrs.recognition import words
from dotsrs.recognition.classifiers import Ridge, evened
from dotsrs.recognition.cue import Codebook, Cue, Features

WORDS = 48
AXES = 40
"""Principal axes of a descriptor that are kept."""
PLACE_GAIN = 4
"""How much a descriptor's place counts beside its axes, whose deviations are about 1."""
LEAST_VARIANCE = 0.02

_MIXTURE = "mean", "axes", "words", "deviations", "priors"


class FisherCue(Cue):
    """A cue with a Fisher vector for each of its channels of local descriptors."""

    classifier = Ridge

    @abstractmethod
    def descriptors(self, features: Features) -> dict[str, Floats]:
        """(n, length) for each channel. The last two columns are a place in the picture, from -0.5 to 0.5."""

    def learn(self, samples: Sequence[Features], rng: Generator) -> Codebook:
        channels, share = defaultdict(list), 2 * words.MOST_SAMPLES // len(samples)
        for features in samples:
            for channel, rows in self.descriptors(features).items():
                channels[channel].append(rows[rng.permutation(len(rows))[:share]])
        return {
            f"{channel}.{name}": array.astype(np.float32)
            for channel, rows in channels.items()
            for name, array in zip(_MIXTURE, _learn_mixture(words.sample(rows, WORDS, rng), rng), strict=True)
        }

    def encode(self, features: Features, codebook: Codebook) -> Floats:
        channels = self.descriptors(features).items()
        vectors = [_fisher_vector(rows, *(codebook[f"{key}.{name}"] for name in _MIXTURE)) for key, rows in channels]
        return np.concatenate(vectors)[None]


def _learn_mixture(descriptors: Floats, rng: Generator) -> tuple[np.ndarray, ...]:
    """Principal axes, half whitened, and along them a diagonal Gaussian round each word."""
    variances, directions = np.linalg.eigh(np.cov(descriptors[:, :-2].T))
    scales = (np.maximum(variances[-AXES:], 0) + 1e-6) ** 0.25
    axes = np.pad(directions[:, -AXES:] / scales / np.sqrt(np.square(scales).mean()), (0, 2))
    axes[-2:, -2:] = PLACE_GAIN * np.eye(2)
    mean = descriptors.mean(axis=0)
    rows = (descriptors - mean) @ axes.astype(np.float32)
    centers = words.learn(rows, WORDS, rng)
    owners = words.nearest(rows, centers)
    counts = np.bincount(owners, minlength=WORDS) + 1
    squares = np.eye(WORDS, dtype=np.float32)[:, owners] @ np.square(rows - centers[owners])
    deviations = np.sqrt(squares / counts[:, None] + LEAST_VARIANCE)
    return mean, axes, centers, deviations, counts / counts.sum()


def _fisher_vector(
    descriptors: Floats, mean: Floats, axes: Floats, centers: Floats, deviations: Floats, priors: Floats
) -> Floats:
    rows = (descriptors - mean) @ axes
    powers = np.hstack([rows, np.square(rows), np.ones((len(rows), 1), np.float32)])
    precisions = deviations**-2
    constants = np.log(priors) - (np.log(deviations) + np.square(centers) * precisions / 2).sum(axis=1)
    shares = np.column_stack([centers * precisions, -precisions / 2, constants]) @ powers.T
    shares = np.exp(np.maximum(shares - shares.max(axis=0), -30))
    shares /= shares.sum(axis=0)
    sums, squares, counts = np.split(shares @ powers, [rows.shape[1], -1], axis=1)
    shifts = (sums - counts * centers) / deviations
    spreads = (squares - 2 * centers * sums + counts * np.square(centers)) * precisions - counts
    return evened((np.hstack([shifts, spreads / 2**0.5]) / np.sqrt(priors)[:, None]).ravel())
