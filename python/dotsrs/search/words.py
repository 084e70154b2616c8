"""Visual words: patches grouped by k-means, so that a search need look into few groups."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import faiss
import numpy as np
from numpy.typing import NDArray

from dotsrs.arrays import Image
from dotsrs.search.description import Description
from dotsrs.search.views import DESCRIPTOR_LENGTH

MOST_WORDS = 50_000
EXACT_PATCHES = 60_000
"""An index of up to this many patches is searched exactly. A larger one groups its patches by itself."""
PATCHES_PER_GROUP, MOST_GROUPS = 256, 2048
TRAINING_PATCHES = 65_536
TRAINING_ROUNDS = 8
REGROWTH = 2
"""The words are learnt anew when the index holds this many times the patches that it held then."""

Words = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words of an index.

    Attributes:
        centres: (words, 128) bytes, as descriptors are, which makes every distance exact on any machine.
        asked: the number of words that the user asked for, or None if the index chose it.
        patches: how many the index held when the words were learnt.
        spelled: the word of each patch of the clips that were looked up so far.
    """

    centres: Image
    asked: int | None
    patches: int
    spelled: dict[Description, Words] = field(default_factory=dict, repr=False)

    @cached_property
    def quantizer(self) -> faiss.IndexFlatL2:
        quantizer = faiss.IndexFlatL2(DESCRIPTOR_LENGTH)
        quantizer.add(self.centres.astype(np.float32))
        return quantizer

    def spell(self, clip: Description) -> Words:
        """The nearest word of each of a clip's patches."""
        if clip not in self.spelled:
            with faiss_settings():
                words = [self.quantizer.search(view.descriptors.astype(np.float32), 1)[1][:, 0] for view in clip.views]
            self.spelled[clip] = np.concatenate([np.empty(0, np.int32), *words], dtype=np.int32)
        return self.spelled[clip]


def vocabulary_for(clips: Sequence[Description], asked: int | None, known: Vocabulary | None) -> Vocabulary | None:
    """The words that these clips need: none, the known ones if they still serve, or new ones."""
    tables = [view.descriptors for clip in clips for view in clip.views]
    patches = sum(map(len, tables))
    if patches <= (0 if asked else EXACT_PATCHES):
        return None
    if known and known.asked == asked and patches < REGROWTH * known.patches:
        for gone in known.spelled.keys() - clips:
            del known.spelled[gone]
        return known
    step = max(1, patches // TRAINING_PATCHES)
    sample = np.concatenate([table[number % step :: step] for number, table in enumerate(tables)], dtype=np.float32)
    count = min(asked or min(patches // PATCHES_PER_GROUP, MOST_GROUPS), len(sample))
    means = faiss.Kmeans(DESCRIPTOR_LENGTH, count, niter=TRAINING_ROUNDS, int_centroids=True, min_points_per_centroid=1)
    with faiss_settings():
        means.train(sample)
    return Vocabulary(np.asarray(means.centroids).clip(0, 255).astype(np.uint8), asked, patches)


@contextmanager
def faiss_settings() -> Iterator[None]:
    """Keep FAISS on the calling thread, as its pool would hang in a forked process, and have it multiply matrices.

    By itself it does so only from 1,000 patches at a time, though that is twice as fast for a view's few hundred.
    """
    threads, threshold = faiss.omp_get_max_threads(), faiss.cvar.distance_compute_blas_threshold
    faiss.omp_set_num_threads(1)
    faiss.cvar.distance_compute_blas_threshold = 0
    try:
        yield
    finally:
        faiss.omp_set_num_threads(threads)
        faiss.cvar.distance_compute_blas_threshold = threshold
