"""Bringing an index file up to date with a data set."""

import logging
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dotsrs.datasets import Example
from dotsrs.errors import ArgumentError, DotsrsError
from dotsrs.parallel import map_clips
from dotsrs.search.description import Description, absolute, describe
from dotsrs.search.foreground import Filter
from dotsrs.search.index import Index
from dotsrs.storage import FilePath, check_writable, holds_something
from dotsrs.video.sequences import are_frames
from dotsrs.video.sources import folder, still

SAVE_SECONDS = 5.0
"""The least time between two saves on the way."""
SAVING_SHARE = 0.03
"""The most of its time that a run spends on those saves, which keeps it linear in the number of clips."""

_log = logging.getLogger(__name__)


@dataclass
class Tally:
    """How many clips were indexed, were there already, and could not be read or only in part."""

    done: int = 0
    skipped: int = 0
    failed: int = 0


def open_index(path: FilePath, filter: Filter | None, words: int | None) -> Index:
    """The index in a file, or a new one. A setting that is None stays as it is, and 0 words are none."""
    check_writable(path)
    index = Index.load(path) if holds_something(path) else Index()
    settings = Index(filter or index.filter, index.words if words is None else words or None)
    index.filter, index.words = settings.filter, settings.words
    return index


def add_all(index: Index, examples: Sequence[Example], path: FilePath) -> Tally:
    """Add the examples that are new or changed, several at a time, and save now and then and at the end.

    A clip that fails is logged, and the others go on. An example without a label keeps the one that it has.
    """
    tally, wanted = Tally(), []
    index.relabel({example.path: example.label for example in examples if example.label})
    labels = {clip.path: clip.label for clip in index.clips}
    for example in examples:
        if clip := index.current(example.path):
            index.add(clip.having(given=os.fspath(example.path)), clip.label)
            tally.skipped += 1
        else:
            wanted.append(example)

    next_save = time.monotonic() + SAVE_SECONDS
    with closing(map_clips(partial(describe, filter=index.filter), [example.path for example in wanted])) as clips:
        for example, described in zip(wanted, clips, strict=True):
            try:
                if isinstance(described, DotsrsError):
                    raise described
                described = described.having(given=os.fspath(example.path))  # a cluster was sent the absolute path
                remark_on(described)
                index.add(described, example.label or labels.get(described.path))
                tally.done += 1
            except DotsrsError as error:
                _log.error("%s", error)
                tally.failed += 1
            if (began := time.monotonic()) > next_save:
                index.save(path, learn=False)
                next_save = began + max(SAVE_SECONDS, (time.monotonic() - began) / SAVING_SHARE)
    if len(index):
        index.save(path)
    if gone := sum(map(_is_gone, index.clips)):
        _log.warning("the files of %d indexed clips are gone; `dotsrs remove --missing` takes them out", gone)
    if others := sum(clip.filter != index.filter for clip in index.clips):
        _log.warning("%d clips were indexed with another filter than %s; index them again", others, index.filter)
    return tally


def remove_all(path: FilePath, names: Iterable[FilePath], labels: Iterable[str], *, missing: bool) -> int:
    """Remove the clips at or under `names`, those with `labels`, and those that are gone. Gives their number.

    If a name or a label has no clip in the index, nothing is removed.
    """
    index = Index.load(path)
    clips = index.clips
    groups = {f"with the label {label!r}": [clip for clip in clips if clip.label == label] for label in labels}
    under = defaultdict[Path, list[Description]](list)
    for clip in clips:
        for place in (Path(clip.path), *Path(clip.path).parents):
            under[place].append(clip)
    for name in map(absolute, names):
        groups[f"at {name}"] = under[Path(name)] or under[Path(os.path.realpath(name))]
    if empty := [name for name, group in groups.items() if not group]:
        raise ArgumentError(f"{os.fspath(path)}: it has no clip {empty[0]}")
    doomed = {clip for clip in clips if missing and _is_gone(clip)}.union(*groups.values())
    for clip in doomed:
        index.remove(clip)
    index.save(path)
    return len(doomed)


def remark_on(clip: Description) -> None:
    """Log what a user would not expect of a clip."""
    if not clip.views:
        _log.warning("%s: it shows too little detail to be matched", clip.name)
    elif clip.whole and clip.filter != "none":
        cause = "it is a still image" if still.accepts(clip.path) else "nothing moves against the background"
        _log.info("%s: %s, so it is used whole", clip.name, cause)


def remark_on_query(query: Description) -> None:
    """The same, and that a folder of photos is one query, where `index` would take them one by one."""
    path = Path(query.path)
    if folder.accepts(path) and not are_frames(folder.with_suffix(folder.entries(path), still.SUFFIXES)):
        _log.warning("%s: its images are taken as the frames of one clip; name them to search for each", query.name)
    remark_on(query)


def _is_gone(clip: Description) -> bool:
    return not os.path.exists(clip.path)  # noqa: PTH110 (Path.exists raises for a name that is too long or forbidden)
