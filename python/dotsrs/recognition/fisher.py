"""Cues that pool the blocks of their grids into Fisher vectors (Perronnin et al. 2010), alike in a mirror."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from dotsrs.arrays import Floats
from dotsrs.recognition import grids, words
from dotsrs.recognition.classifiers import Ridge
from dotsrs.recognition.cue import Codebook, Cue, Features
from dotsrs.recognition.glimpses import Glimpse

WORDS = 32
AXES = 32
"""Principal axes of a block that are kept."""
PLACE_GAIN = 4
"""How much a block's place in the grid counts beside its axes, whose deviations are about 1."""
LEAST_VARIANCE = 0.02


@dataclass(frozen=True)
class Channel:
    """How a grid is cut into blocks.

    Attributes:
        side, stride: in cells.
        faint: a block of histograms is scaled to sum to 1, but less so if its mean bin is near or below this.
        sparse: whether fainter blocks are left out.
    """

    name: str
    side: int
    stride: int
    faint: float | None = None
    sparse: bool = False

    def blocks(self, stored: np.ndarray) -> Floats:
        """A row for each block of the grid and of its mirror image, ending in its place. NaN cells are left out."""
        grid = stored.astype(np.float32)
        both = np.stack([grid, grids.mirrored(grid)])
        windows = sliding_window_view(both, (self.side, self.side), axis=(1, 2))[:, :: self.stride, :: self.stride]
        _, rows, columns = windows.shape[:3]
        blocks = np.moveaxis(windows, (-2, -1), (3, 4)).reshape(2 * rows * columns, -1)
        row, column = np.divmod(np.arange(len(blocks), dtype=np.float32) % (rows * columns), columns)
        places = np.c_[np.abs((column + 0.5) / columns - 0.5), (row + 0.5) / rows - 0.5]
        sums = blocks.sum(axis=1, keepdims=True)
        kept = np.isfinite(sums)
        if self.faint is not None:
            floor = self.faint * blocks.shape[1]
            kept &= sums > self.sparse * floor / 2
            blocks = np.sqrt(blocks / (sums + floor))
        return np.asarray(np.c_[blocks, places][kept[:, 0]])


class FisherCue(Cue):
    """A cue with a grid, and a Fisher vector, for each of its channels."""

    classifier = Ridge
    channels: ClassVar[tuple[Channel, ...]]

    @abstractmethod
    def grids(self, glimpse: Glimpse) -> Sequence[Floats]:
        """A grid for each channel."""

    def measure(self, glimpse: Glimpse) -> Features:
        return tuple(np.minimum(grid, np.finfo(np.float16).max).astype(np.float16) for grid in self.grids(glimpse))

    def learn(self, samples: Sequence[Features], rng: Generator) -> Codebook:
        codebook: dict[str, Floats] = {}
        for place, channel in enumerate(self.channels):
            blocks = (channel.blocks(features[place]) for features in samples)
            some = [rows[rng.permutation(len(rows))[: 2 * words.MOST_SAMPLES // len(samples)]] for rows in blocks]
            mixture = _learn_mixture(words.sample(some, WORDS, rng), rng)
            codebook |= {f"{channel.name}.{name}": array.astype(np.float32) for name, array in mixture.items()}
        return codebook

    def encode(self, features: Features, codebook: Codebook) -> Floats:
        vectors = []
        for channel, grid in zip(self.channels, features, strict=True):
            mixture = (codebook[f"{channel.name}.{name}"] for name in ("mean", "axes", "words", "deviations", "priors"))
            vectors.append(_fisher_vector(channel.blocks(grid), *mixture))
        return np.concatenate(vectors)[None]


def _learn_mixture(blocks: Floats, rng: Generator) -> dict[str, np.ndarray]:
    """Principal axes, half whitened, and along them a diagonal Gaussian round each word."""
    variances, directions = np.linalg.eigh(np.cov(blocks[:, :-2].T))
    scales = (np.maximum(variances[-AXES:], 0) + 1e-6) ** 0.25
    axes = np.pad(directions[:, -AXES:] / scales / np.sqrt(np.square(scales).mean()), (0, 2))
    axes[-2:, -2:] = PLACE_GAIN * np.eye(2)
    mean = blocks.mean(axis=0)
    rows = (blocks - mean) @ axes.astype(np.float32)
    centers = words.learn(rows, WORDS, rng)
    owners = words.nearest(rows, centers)
    counts = np.bincount(owners, minlength=WORDS) + 1
    squares = np.eye(WORDS, dtype=np.float32)[:, owners] @ np.square(rows - centers[owners])
    deviations = np.sqrt(squares / counts[:, None] + LEAST_VARIANCE)
    return {"mean": mean, "axes": axes, "words": centers, "deviations": deviations, "priors": counts / counts.sum()}


def _fisher_vector(
    blocks: Floats, mean: Floats, axes: Floats, centers: Floats, deviations: Floats, priors: Floats
) -> Floats:
    rows = (blocks - mean) @ axes
    powers = np.c_[rows, np.square(rows), np.ones(len(rows), np.float32)]
    precisions = deviations**-2
    constants = np.log(priors) - (np.log(deviations) + np.square(centers) * precisions / 2).sum(axis=1)
    shares = np.c_[centers * precisions, -precisions / 2, constants] @ powers.T
    shares = np.exp(np.maximum(shares - shares.max(axis=0), -30))
    shares /= shares.sum(axis=0)
    sums, squares, counts = np.split(shares @ powers, [rows.shape[1], -1], axis=1)
    shifts = (sums - counts * centers) / deviations
    spreads = (squares - 2 * centers * sums + counts * np.square(centers)) * precisions - counts
    vector = (np.c_[shifts, spreads / 2**0.5] / np.sqrt(priors)[:, None]).ravel()
    return np.asarray(np.sign(vector) * np.sqrt(np.abs(vector) / max(np.abs(vector).sum(), 1e-9)), np.float32)
