"""An index as a file, and the checks on one that is read. The format is in docs/search.md."""

import os
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dotsrs import storage
from dotsrs.errors import StoredFileError
from dotsrs.search.description import Description
from dotsrs.search.foreground import FILTERS, Filter
from dotsrs.search.views import DESCRIPTOR_LENGTH, DETECTED_PATCHES, View
from dotsrs.search.words import MOST_WORDS, Vocabulary

KIND, VERSION = "index", 1
LARGEST_NUMBER = 1e9
"""Of a frame, a time, a track or a position."""
SMALLEST_ZOOM = 1e-3

_CLIP_FIELDS: dict[str, Any] = {
    "path": str,
    "given": str,
    "stamp": str,
    "filter": str,
    "whole": bool,
    "label": str | None,
    "damage": str | None,
}
_VIEW_COLUMNS = 11
_PATH = re.compile("[^\0\ud800-\udc7f\udd00-\udfff]+")  # what the system can take as a file's name

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Contents:
    """What an index file holds."""

    filter: Filter
    words: int | None
    clips: list[Description]
    vocabulary: Vocabulary | None


def write(path: storage.FilePath, contents: Contents) -> None:
    clips, vocabulary = contents.clips, contents.vocabulary
    views = [view for clip in clips for view in clip.views]
    records = [{name: getattr(clip, name) for name in _CLIP_FIELDS} | {"views": len(clip.views)} for clip in clips]
    meta: dict[str, Any] = {"filter": contents.filter, "words": contents.words, "clips": records}
    rows = [
        (view.frame, view.time, view.track, *view.box, *view.origin, view.zoom, len(view.patches)) for view in views
    ]
    arrays: Arrays = {
        "views": np.array(rows, np.float64).reshape(-1, _VIEW_COLUMNS),
        "patches": np.concatenate([np.empty((0, 5), np.float32), *(view.patches for view in views)]),
        "descriptors": np.concatenate([np.empty((0, DESCRIPTOR_LENGTH), np.uint8), *(v.descriptors for v in views)]),
    }
    if vocabulary and views:
        meta["learnt_at"] = vocabulary.patches
        arrays |= {"centres": vocabulary.centres, "words": np.concatenate([vocabulary.spell(clip) for clip in clips])}
    storage.save(path, KIND, VERSION, meta, arrays)


def read(path: storage.FilePath) -> Contents:
    _, meta, arrays = storage.load(path, KIND, VERSION)
    try:
        filter, words = meta.get("filter"), meta.get("words")
        _require(isinstance(filter, str) and filter in FILTERS, "the filter")
        _require(words is None or (type(words) is int and 0 < words <= MOST_WORDS), "the number of words")
        clips = _clips(meta.get("clips"), _views(arrays))
        vocabulary = _vocabulary(arrays, words, meta["learnt_at"], clips) if "learnt_at" in meta else None
    except _Flaw as flaw:
        raise StoredFileError(f"{os.fspath(path)}: the index is damaged: something is wrong with {flaw}") from None
    return Contents(meta["filter"], words, clips, vocabulary)


class _Flaw(Exception):
    """The part of a file that is wrong."""


def _require(holds: object, part: str) -> None:
    if not holds:
        raise _Flaw(part)


def _array(arrays: Arrays, name: str, kind: type, *row_shape: int) -> NDArray[Any]:
    array = arrays.get(name, np.empty(()))
    _require(array.dtype == kind and array.ndim and array.shape[1:] == row_shape, f"the {name}")
    _require(not array.size or -LARGEST_NUMBER <= array.min() <= array.max() <= LARGEST_NUMBER, f"the {name}")
    return array


def _views(arrays: Arrays) -> list[View]:
    rows, patches = _array(arrays, "views", np.float64, _VIEW_COLUMNS), _array(arrays, "patches", np.float32, 5)
    descriptors = _array(arrays, "descriptors", np.uint8, DESCRIPTOR_LENGTH)
    counts = rows[:, -1].astype(np.int64)
    _require((rows >= 0).all() and (rows[:, -2] >= SMALLEST_ZOOM).all(), "the views")
    _require((counts <= DETECTED_PATCHES).all() and counts.sum() == len(patches) == len(descriptors), "the patches")
    views = []
    for row, count, end in zip(rows.tolist(), counts, counts.cumsum(), strict=True):
        frame, _, track, x0, y0, x1, y1, left, top = map(int, row[:9])
        own = slice(end - count, end)
        views.append(View(frame, row[1], track, (x0, y0, x1, y1), (left, top), row[9], patches[own], descriptors[own]))
        _require(patches[own, 4].any(), "the patches")
    return views


def _clips(records: Any, views: list[View]) -> list[Description]:
    _require(isinstance(records, list), "the clips")
    clips, remaining = [], iter(views)
    for record in records:
        _require(isinstance(record, dict) and type(record.get("views")) is int, "a clip")
        values = {name: record.get(name) for name in _CLIP_FIELDS}
        _require(all(isinstance(values[name], kind) for name, kind in _CLIP_FIELDS.items()), "a clip")
        _require(_PATH.fullmatch(values["path"] + values["given"]) and values["path"], "a clip's path")
        _require(values["filter"] in FILTERS and 0 <= record["views"] <= len(views), "a clip")
        clips.append(Description(views=tuple(islice(remaining, record["views"])), **values))
    _require(sum(record["views"] for record in records) == len(views), "the clips")
    _require(len({clip.path for clip in clips}) == len(clips), "the clips")
    return clips


def _vocabulary(arrays: Arrays, asked: int | None, learnt_at: Any, clips: list[Description]) -> Vocabulary:
    centres, words = _array(arrays, "centres", np.uint8, DESCRIPTOR_LENGTH), _array(arrays, "words", np.int32)
    _require(type(learnt_at) is int and 0 < len(centres) <= MOST_WORDS, "the centres")
    _require(len(words) == len(arrays["patches"]) and ((words >= 0) & (words < len(centres))).all(), "the words")
    ends = np.cumsum([sum(len(view.patches) for view in clip.views) for clip in clips], dtype=np.int64)
    return Vocabulary(centres, asked, learnt_at, dict(zip(clips, np.split(words, ends), strict=False)))
