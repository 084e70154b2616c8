"""Codebooks of local descriptors."""

import numpy as np
from numpy.random import Generator

from dotsrs.arrays import Floats, Ints

MOST_SAMPLES = 20_000
ROUNDS = 15


def sample(descriptors: list[Floats], count: int, rng: Generator) -> Floats:
    """Enough rows to learn `count` words from. Too few are made up with zeros."""
    rows = np.concatenate(descriptors)
    rows = rows[rng.permutation(len(rows))[:MOST_SAMPLES]]
    return np.pad(rows, [(0, max(0, count - len(rows))), (0, 0)])


def learn(rows: Floats, count: int, rng: Generator) -> Floats:
    """(count, length) the centres of k-means."""
    from sklearn.cluster import KMeans

    means = KMeans(count, init="random", n_init=1, max_iter=ROUNDS, random_state=int(rng.integers(1 << 31)))
    return np.asarray(means.fit(rows).cluster_centers_, np.float32)


def nearest(rows: Floats, words: Floats) -> Ints:
    return np.asarray((rows @ words.T - np.square(words).sum(axis=1) / 2).argmax(axis=1), np.int64)
