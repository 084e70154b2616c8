"""Every patch of an index in one table, and the search for a patch's nearest neighbours in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import faiss
import numpy as np
from faiss.contrib.ivf_tools import add_preassigned

from dotsrs.arrays import Bools, Floats, Ints
from dotsrs.search.description import Description
from dotsrs.search.views import DESCRIPTOR_LENGTH, View
from dotsrs.search.words import Vocabulary, faiss_settings

NEIGHBOURS = 32
"""How many are found for each patch."""
PROBED_GROUPS = 6
"""How many groups of a large index are searched for each patch."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The nearest stored patches of a view's foreground patches. Each array is (patches, 32), nearest first.

    Attributes:
        views: the number of each neighbour's view in the table, or -1 where there are no more neighbours.
        rows: the neighbour's row in that view.
        objects: the same number for all views of a label, or else of a track.
    """

    views: Ints
    rows: Ints
    distances: Floats
    objects: Ints


class Table:
    """Built from plain arrays whenever it is needed: FAISS never reads a file.

    Attributes:
        views: each stored view, with its clip.
        by_words: whether patches match when they share a word, rather than when they are nearest.
    """

    def __init__(self, clips: Sequence[Description], vocabulary: Vocabulary | None) -> None:
        self.views = [(clip, view) for clip in clips for view in clip.views]
        self.by_words = bool(vocabulary and vocabulary.asked)
        numbers: dict[object, int] = {}
        keys = [clip.label or (clip.path, view.track) for clip, view in self.views]
        self.objects = np.array([*(numbers.setdefault(key, len(numbers)) for key in keys), -1])
        self._starts = np.cumsum([0, *(len(view.patches) for _, view in self.views)])
        with faiss_settings():
            self._search = _inverted_file(clips, vocabulary) if vocabulary else _full_search(clips)

    def neighbours(self, view: View, among: Bools | None = None) -> Neighbours:
        """The nearest patches in all views, or in those that `among` picks."""
        descriptors, options = view.descriptors[view.foreground].astype(np.float32), None
        if among is not None:
            bits = np.packbits(np.repeat(among, np.diff(self._starts)), bitorder="little")
            chosen, probes = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits)), getattr(self._search, "nprobe", 1)
            options = faiss.SearchParametersIVF(sel=chosen, nprobe=probes)  # type: ignore[call-arg]
        with faiss_settings():
            squares, patches = self._search.search(descriptors, NEIGHBOURS, params=options)
        views = np.searchsorted(self._starts, patches, side="right") - 1
        return Neighbours(views, patches - self._starts[views], np.sqrt(squares), self.objects[views])


def _full_search(clips: Sequence[Description]) -> faiss.Index:
    search = faiss.IndexFlatL2(DESCRIPTOR_LENGTH)
    for clip in clips:
        for view in clip.views:
            search.add(view.descriptors.astype(np.float32))
    return search


def _inverted_file(clips: Sequence[Description], vocabulary: Vocabulary) -> faiss.Index:
    as_bytes, count = faiss.ScalarQuantizer.QT_8bit_direct, len(vocabulary.centres)
    search = faiss.IndexIVFScalarQuantizer(
        vocabulary.quantizer, DESCRIPTOR_LENGTH, count, as_bytes, faiss.METRIC_L2, False
    )
    search.is_trained, search.nprobe = True, 1 if vocabulary.asked else PROBED_GROUPS
    for clip in clips:
        words = vocabulary.spell(clip).astype(np.int64)
        for view in clip.views:
            count = len(view.patches)
            add_preassigned(search, view.descriptors.astype(np.float32), words[:count])
            words = words[count:]
    return search
