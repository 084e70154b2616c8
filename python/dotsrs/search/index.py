"""`Index`: clips that can be searched for a particular object."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from numbers import Integral
from typing import Self

from dotsrs import storage
from dotsrs.arrays import Image
from dotsrs.datasets import check_spelling, folded
from dotsrs.errors import ArgumentError, DamagedVideoError
from dotsrs.search import stored
from dotsrs.search.answers import Answer, sum_up
from dotsrs.search.description import Description, absolute, describe
from dotsrs.search.foreground import Filter, check_filter
from dotsrs.search.matching import Refinements, match
from dotsrs.search.table import Table
from dotsrs.search.words import MOST_WORDS, Vocabulary, vocabulary_for
from dotsrs.storage import FilePath
from dotsrs.video import source_name


class Index:
    """Clips and images, to be searched for the object that another one shows (Ulges and Breuel).

        index = Index()
        index.add("atlas.mp4", label="atlas")
        index.search("photo.jpg").label

    Args:
        filter: what counts as the object: what moves against the background ("motion"), what differs from the
            background of a fixed camera ("background"), or everything ("none").
        words: match patches by this many visual words, rather than by their nearest neighbours.
    """

    def __init__(self, filter: Filter = "motion", words: int | None = None) -> None:
        check_filter(filter)
        if words is not None and not (isinstance(words, Integral) and 0 < words <= MOST_WORDS):
            raise ArgumentError(f"words must be a whole number from 1 to {MOST_WORDS}, not {words!r}")
        self.filter, self.words = filter, None if words is None else int(words)
        self._clips: dict[str, Description] = {}
        self._spellings: defaultdict[str, set[str]] = defaultdict(set)
        """Every spelling that each `folded` label has had, so that few additions need a look at all the clips."""
        self._vocabulary: Vocabulary | None = None
        self._table: tuple[object, Table] | None = None
        self._as_stored: dict[str, dict[str, Description]] = {}
        """For each file, the clips that this index had when it last read or wrote it."""

    def __len__(self) -> int:
        return len(self._clips)

    def __contains__(self, video: FilePath) -> bool:
        return absolute(video) in self._clips

    def __repr__(self) -> str:
        return f"<Index of {len(self)} clips, filter={self.filter!r}, words={self.words}>"

    @property
    def clips(self) -> list[Description]:
        """What is indexed, by path. Each has a `path`, a `label`, and says whether it was used `whole`."""
        return [clip for _, clip in sorted(self._clips.items())]

    def add(self, video: FilePath | Description, label: str | None = None) -> Description:
        """Index a video, a folder of frames or an image, in place of what the index had under its path.

        One that is in the index and has not changed is not read again.

        Raises:
            DatasetError: if another clip's label differs from this one only by case or spaces.
            DamagedVideoError: after the part that could be read was indexed.
        """
        path = video.path if isinstance(video, Description) else absolute(video)
        if not path:
            raise ArgumentError("an array cannot be indexed, as a result must name a file")
        self._admit({path: label})
        if not isinstance(video, Description):
            video = (self.current(video) or describe(video, self.filter)).having(given=source_name(video))
        self._clips[path] = clip = video.having(label=label)
        if clip.damage:
            raise DamagedVideoError(clip.damage)
        return clip

    def relabel(self, labels: Mapping[FilePath, str | None]) -> None:
        """Change the labels of several clips in one step. Those of clips that are yet to be added are only checked."""
        by_path = {absolute(video): label for video, label in labels.items()}
        self._admit(by_path)
        for path in by_path.keys() & self._clips.keys():
            self._clips[path] = self._clips[path].having(label=by_path[path])

    def _admit(self, labels: dict[str, str | None]) -> None:
        """Refuse labels, by their clips' paths, that are no text or would give one object two names."""
        for label in labels.values():
            if label is not None and not (isinstance(label, str) and folded(label)):
                raise ArgumentError(f"a label must be text that is not empty, or None, not {label!r}")
        new = [label for path, label in labels.items() if path not in self._clips or self._clips[path].label != label]
        self._note(new)
        if any(len(self._spellings[folded(label)]) > 1 for label in new if label):
            others = (clip.label for path, clip in self._clips.items() if path not in labels)
            check_spelling("labels", [*others, *labels.values()])

    def _note(self, labels: Iterable[str | None]) -> None:
        for label in filter(None, labels):
            self._spellings[folded(label)].add(label)

    def current(self, video: FilePath) -> Description | None:
        """What the index has of a clip, if describing it again would give the same."""
        clip = self._clips.get(absolute(video))
        return clip if clip and clip.filter == self.filter and not clip.damage and clip.is_current() else None

    def remove(self, video: FilePath | Description) -> None:
        """Take a clip out of the index. Its file need not exist any more, and is never touched."""
        path = video.path if isinstance(video, Description) else absolute(video)
        if self._clips.pop(path, None) is None:
            raise ArgumentError(f"{path}: not in the index")

    def search(
        self, query: FilePath | Image | Description, top: int = 10, *, ratio: float = 1.0, constellation: bool = True
    ) -> Answer:
        """Name the object that a clip or an image shows, and find the clips in which it appears.

        Args:
            query: a path, or a uint8 array, gray or BGR.
            top: the most clips to give.
            ratio: keep a match only if it is nearer than this times the nearest patch of another object.
            constellation: keep only matches that agree on an affine map, and only clips with enough of them.
                Without it, an object that is not in the index is taken for the most similar one.
        """
        refinements = Refinements(ratio, constellation)
        if not (isinstance(top, Integral) and top > 0):
            raise ArgumentError(f"top must be a whole number from 1 up, not {top!r}")
        if not isinstance(query, Description):
            query = describe(query, self.filter)
            if query.damage:
                raise DamagedVideoError(query.damage)
        table = self.table()
        views = query.views if table.views else ()  # older FAISS answers with garbage from an empty table
        found = (match(view, table.neighbours(view), table, refinements) for view in views)
        return sum_up(query, chain.from_iterable(found), top)

    def table(self) -> Table:
        """The structure that is searched. It is built on first use, and again after a change."""
        state = (self.words, *self._clips.values())
        if self._table is None or self._table[0] != state:
            clips = self.clips
            self._vocabulary = vocabulary = vocabulary_for(clips, self.words, self._vocabulary)
            self._table = (state, Table(clips, vocabulary))
        return self._table[1]

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read an index. A damaged, foreign or newer file is a `StoredFileError`."""
        contents = stored.read(path)
        index = cls(contents.filter, contents.words)
        index._clips, index._vocabulary = {clip.path: clip for clip in contents.clips}, contents.vocabulary
        index._note(clip.label for clip in contents.clips)
        index._as_stored[os.path.realpath(path)] = dict(index._clips)
        return index

    def save(self, path: FilePath, *, overwrite: bool = False, learn: bool = True) -> None:
        """Write this index's additions and removals to a file, which stays intact whatever happens.

        Other clips that the file holds are kept, so that two writers cannot lose each other's.

        Args:
            overwrite: replace the file, whatever it holds.
            learn: learn the words that the index needs now. Otherwise each search after a load may have to.
        """
        ours, key = dict(self._clips), os.path.realpath(path)
        with storage.locked(path):
            theirs = stored.read(path) if storage.holds_something(path) and not overwrite else None
            clips, vocabulary = ours, self._vocabulary
            if theirs:
                clips = _merged(self._as_stored.get(key, {}), ours, {clip.path: clip for clip in theirs.clips})
                check_spelling(f"labels for {os.fspath(path)}", (clip.label for clip in clips.values()))
                vocabulary = theirs.vocabulary or vocabulary
            in_order = [clip for _, clip in sorted(clips.items())]
            if learn:
                vocabulary = vocabulary_for(in_order, self.words, vocabulary)
            elif vocabulary and vocabulary.asked != self.words:
                vocabulary = None
            if (contents := stored.Contents(self.filter, self.words, in_order, vocabulary)) != theirs:
                stored.write(path, contents)
        self._as_stored[key] = ours
        self._vocabulary = self._vocabulary or vocabulary


def _merged(
    before: dict[str, Description], ours: dict[str, Description], theirs: dict[str, Description]
) -> dict[str, Description]:
    """Their clips, with the changes that turned `before` into ours."""
    kept = {path: clip for path, clip in theirs.items() if path in ours or path not in before}
    return kept | {path: clip for path, clip in ours.items() if clip is not before.get(path)}
