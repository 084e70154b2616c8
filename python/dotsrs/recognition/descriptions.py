"""A clip as the features of a bounded number of glimpses. It is tracked once, whatever is then done with it."""

import logging
import os
import threading
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self

from cachetools import LRUCache

from dotsrs import parallel
from dotsrs.arrays import Image
from dotsrs.errors import ArgumentError, DamagedVideoError, DotsrsError, VideoError
from dotsrs.frames import Frame
from dotsrs.recognition.cue import Cue, Features
from dotsrs.recognition.cues import CUES, Names, cue_of, names_of
from dotsrs.recognition.glimpses import Glimpse
from dotsrs.recognition.stirs import of_stir, with_stir
from dotsrs.recognition.stretches import STEP_SECONDS, cut
from dotsrs.recognition.subjects import of_most_prominent
from dotsrs.tracking import track
from dotsrs.tracking.motion import working_size
from dotsrs.video import Source, pinned, read, source_name

MOST_GLIMPSES = 32
"""Of a longer clip, every second glimpse is kept, then every fourth, and so on."""
ENOUGH_GLIMPSES = 8
"""Fewer glimpses of objects are made up to this many with glimpses of what merely stirs."""
LEAST_STIR = 0.1
"""With no object, something must stir for this share of a clip, and more than once. Less is a glitch."""
PORTRAIT_SIDE = 96
REMEMBERED_BYTES = 512 << 20

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Description:
    """What the cues measured in a clip. A `Recognizer` takes it in place of the video.

    Attributes:
        name: the clip's, safe to show.
        features: for each cue, those of each glimpse that it looked at, by the glimpse's number.
        frames: how many were looked at.
        moving_frames: how many of them the glimpses stand for.
        portrait: a BGR crop of what was described, if anything moves.
        has_object: false if the tracker found none, and at most something stirs.
        fault: why only a part of the clip could be read.
    """

    name: str
    features: Mapping[str, Mapping[int, Features]] = field(repr=False)
    frames: int
    moving_frames: int
    portrait: Image | None = field(repr=False)
    has_object: bool
    fault: str | None = None

    @property
    def moves(self) -> bool:
        return self.portrait is not None

    @property
    def nbytes(self) -> int:
        arrays = (array for cue in self.features.values() for features in cue.values() for array in features)
        return sum(array.nbytes for array in arrays) + 3 * PORTRAIT_SIDE**2


Clips = Iterable[Source | Description]

_remembered: LRUCache[object, Description] = LRUCache(REMEMBERED_BYTES, getsizeof=lambda clip: clip.nbytes)
_remembering = threading.Lock()


def describe(videos: Clips, cues: Names = None) -> list[Description]:
    """Track clips, in parallel, and measure the cues in them.

    The latest files' descriptions are remembered, so that the folds of a cross-validation share them.

    Raises:
        VideoError: for a missing file before any work, or for one that cannot be read. Of a damaged one, the readable
            part is described, with a warning.
    """
    if isinstance(videos, str | os.PathLike | Description):
        raise ArgumentError("videos must be a list of clips, not one clip")
    clips, names = list(videos), names_of(cues)
    all_frames = _need_all_frames(names)
    keys = [(identity, all_frames) if identity else None for identity in map(_identity, clips)]
    with _remembering:
        known = [
            clip if isinstance(clip, Description) else _remembered.get(key)
            for clip, key in zip(clips, keys, strict=True)
        ]
    done = {place: clip for place, clip in enumerate(known) if clip and set(names) <= set(clip.features)}
    todo = {place: clip for place, clip in enumerate(clips) if place not in done and not isinstance(clip, Description)}
    if len(done) + len(todo) < len(clips):
        raise ArgumentError(f"a description lacks some of the cues {', '.join(names)}")
    with closing(describe_each(todo.values(), names)) as outcomes:
        for place, outcome in zip(todo, outcomes, strict=True):
            if isinstance(outcome, DotsrsError):
                raise outcome
            if outcome.fault:
                _log.warning("%s", outcome.fault)
            done[place] = outcome
            if keys[place]:
                with _remembering:
                    earlier = _remembered.get(keys[place], outcome).features
                    _remembered[keys[place]] = replace(outcome, features={**earlier, **outcome.features})
    return [done[place] for place in range(len(clips))]


def describe_each(videos: Iterable[Source], cues: Names = None) -> Generator[Description | DotsrsError]:
    """Each clip's description as it is ready, in order, or else the error that the clip gave."""
    names = names_of(cues)
    for name in names:
        cue_of(name)  # so that a network which cannot be loaded fails once, and at once
    return parallel.map_clips(partial(describe_video, names), map(pinned, videos))


def describe_frames(name: str, frames: Iterable[Frame], cues: Names = None) -> Description:
    """Describe the most prominent thing in the frames of `track(video, pictures=True)`."""
    chosen = {cue: cue_of(cue) for cue in names_of(cues)}
    objects, stirs, count, fault = _Sample(chosen), _Sample(chosen), 0, None
    try:
        for stretch in cut(frames):
            count += stretch.frames
            if glimpse := of_most_prominent(stretch):
                objects.add(with_stir(glimpse) if objects.keeps_next else glimpse)
            elif objects.count < ENOUGH_GLIMPSES and (glimpse := of_stir(stretch)):
                stirs.add(glimpse)
    except DamagedVideoError as error:
        fault = str(error)
    lasting = stirs.count > 1 and stirs.frames >= LEAST_STIR * count
    sample = stirs if lasting and not objects.count else objects.topped_up(stirs)
    return Description(name, sample.features, count, sample.frames, sample.portrait, objects.count > 0, fault)


def describe_video(cues: tuple[str, ...], video: Source) -> Description:
    """Track a clip, and describe the most prominent thing in it."""
    with read(video) as source:
        if source.live:
            raise VideoError(f"{source.name}: a live source has no end and so no one label; use track --model")
    # Frames between the moments help the tracker through fast pans. In small video they would double the time.
    only_moments = working_size(source.size) == source.size and not _need_all_frames(cues)
    with track(video, pictures=True, interval=STEP_SECONDS if only_moments else STEP_SECONDS / 2) as frames:
        return describe_frames(source.name, frames, cues)


def _need_all_frames(cues: Iterable[str]) -> bool:
    return any(CUES[name.partition("=")[0]].needs_all_frames for name in cues)


def _identity(clip: Source | Description) -> tuple[object, ...] | None:
    """What stays the same for as long as a file does. Other clips have none."""
    if not isinstance(clip, str | os.PathLike | int | Description):
        raise ArgumentError(f"a clip must be a path or a description, not {type(clip).__name__}")
    if isinstance(clip, int | Description) or "://" in os.fspath(clip):
        return None
    try:
        status = Path(clip).stat()
    except OSError as error:
        raise VideoError(f"{source_name(clip)}: {error.strerror}") from None
    marks = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return (os.fspath(clip), *marks) if Path(clip).is_file() else None


class _Sample:
    """Glimpses spread evenly over a clip of unknown length."""

    def __init__(self, cues: Mapping[str, Cue]) -> None:
        self.features: dict[str, dict[int, Features]] = {name: {} for name in cues}
        self.portrait: Image | None = None
        self.count = self.frames = 0
        self._cues, self._stride = cues, 1

    @property
    def keeps_next(self) -> bool:
        return self.count % self._stride == 0

    def add(self, glimpse: Glimpse) -> None:
        if self.count == MOST_GLIMPSES * self._stride:
            self._stride *= 2
            for name, features in self.features.items():
                self.features[name] = {number: kept for number, kept in features.items() if number % self._stride == 0}
        for name, cue in self._cues.items():
            if self.count % max(self._stride, cue.every) == 0:
                self.features[name][self.count] = cue.measure(glimpse)
        self.count += 1
        self.frames += glimpse.stretch.frames
        if self.count.bit_count() == 1:  # the last of these lies in the clip's second half
            self.portrait = glimpse.crop(PORTRAIT_SIDE)

    def topped_up(self, other: "_Sample") -> Self:
        if 0 < self.count < ENOUGH_GLIMPSES:
            spare = ENOUGH_GLIMPSES - self.count
            for name, features in other.features.items():
                first = [number for number in features if number < spare * other._stride]
                self.features[name] |= {self.count + number: features[number] for number in first}
            self.frames += other.frames
        return self
