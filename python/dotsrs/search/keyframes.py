"""A few good pictures of each object: the best of each stretch of its time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import sqrt

import cv2
import numpy as np

from dotsrs.arrays import Image
from dotsrs.errors import DamagedVideoError
from dotsrs.search.foreground import Box, Region

SHORTEST_STRETCH, LONGEST_STRETCH = 0.21, 3.0
"""Seconds. A stretch is half as long as its object has been seen: a glimpse gives several views, a long stay few."""
CANDIDATES = 6
"""The most pictures that are looked at in a stretch."""
SMALLEST_SIDE = 16
"""Pixels. A smaller object has no patches to speak of."""
LEAST_AREA, MOST_AREA = 200**2, 300**2
"""Pixels. A smaller object is scaled up, and a larger one down."""
PICTURE_AREA = 640 * 480
"""The most pixels that are described at once."""
MOST_ZOOM = 1.5
MARGIN = 0.08
"""What is cut out around an object's box, as a share of the object's size. Patches near its edge reach there."""
SAME_PICTURE = 8
"""Grey levels. A whole picture is not described again until a part of it has changed by more."""


@dataclass(frozen=True, eq=False)
class Keyframe:
    """An object cut out of a picture and scaled.

    Attributes:
        box: the object's, in the picture.
        origin, zoom: a pixel of `gray` lies at `origin + pixel / zoom` in the picture.
        mask: 1 on the object, or None if the whole picture is used.
    """

    frame: int
    time: float
    track: int
    box: Box
    origin: tuple[int, int]
    zoom: float
    gray: Image = field(repr=False)
    mask: Image | None = field(repr=False)


def keyframes(regions: Iterable[Region]) -> Iterator[Keyframe]:
    """The keyframes of each track. One cut-out is held for each track in sight, and no picture."""
    tracks: dict[int, _Track] = {}
    picture, gray, damage = None, np.empty((0, 0), np.uint8), None
    try:
        for region in regions:
            time = region.picture.time
            for id_ in [id_ for id_, track in tracks.items() if time > track.stretch_end + LONGEST_STRETCH]:
                yield from tracks.pop(id_).end_stretch(time)
            track = tracks.setdefault(region.track, _Track(time))
            if time >= track.stretch_end:
                yield from track.end_stretch(time)
            if time >= track.next_look:
                if region.picture is not picture:
                    picture, gray = region.picture, region.picture.gray()
                track.consider(_cut_out(region, gray))
    except DamagedVideoError as error:
        damage = error
    for track in tracks.values():
        yield from track.end_stretch(track.stretch_end)
    if damage:
        raise damage


class _Track:
    """The best candidate of an object's present stretch."""

    def __init__(self, time: float) -> None:
        self.stretch_end = self.next_look = self._first_seen = time
        self._stretch = SHORTEST_STRETCH
        self._best: Keyframe | None = None
        self._quality = self._area = 0.0
        self._last_thumbnail: Image | None = None

    def consider(self, candidate: Keyframe | None) -> None:
        if candidate is None:
            return
        self.next_look = candidate.time + self._stretch / CANDIDATES
        # A mask that has lost a part or taken in background differs in area from the one before.
        area = 1.0 if candidate.mask is None else cv2.countNonZero(candidate.mask) / candidate.zoom**2
        steadiness = min(area, self._area) / max(area, self._area)
        quality = _sharpness(candidate) * steadiness**2
        if self._best is None or quality > self._quality:
            self._best, self._quality = candidate, quality
        self._area = area

    def end_stretch(self, time: float) -> Iterator[Keyframe]:
        best, self._best = self._best, None
        self._stretch = min(max((time - self._first_seen) / 2, SHORTEST_STRETCH), LONGEST_STRETCH)
        self.stretch_end, self.next_look = time + self._stretch, time
        if best is None:
            return
        if best.mask is None:
            thumbnail = np.asarray(cv2.resize(best.gray, (32, 32), interpolation=cv2.INTER_AREA), np.uint8)
            last = self._last_thumbnail
            if last is not None and cv2.norm(thumbnail, last, cv2.NORM_INF) <= SAME_PICTURE:
                return
            self._last_thumbnail = thumbnail
        yield best


def _cut_out(region: Region, gray: Image) -> Keyframe | None:
    x0, y0, x1, y1 = region.box
    if region.mask is None:
        area, mask = gray.size, None
    else:
        margin = round(MARGIN * sqrt((x1 - x0) * (y1 - y0)))
        x0, y0, x1, y1 = max(0, x0 - margin), max(0, y0 - margin), x1 + margin, y1 + margin
        gray, mask = gray[y0:y1, x0:x1], (region.mask[y0:y1, x0:x1] == region.value).view(np.uint8)
        area = int(np.count_nonzero(mask))
    if area < SMALLEST_SIDE**2:
        return None
    wanted = max(area, LEAST_AREA) if mask is None else min(max(area, LEAST_AREA), MOST_AREA)
    zoom = min(sqrt(wanted / area), MOST_ZOOM, sqrt(PICTURE_AREA / gray.size))
    size = (max(1, round(gray.shape[1] * zoom)), max(1, round(gray.shape[0] * zoom)))
    gray = np.asarray(cv2.resize(gray, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC))
    if mask is not None:
        mask = np.asarray(cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
        if not mask.any():
            return None
    return Keyframe(region.picture.index, region.picture.time, region.track, region.box, (x0, y0), zoom, gray, mask)


def _sharpness(candidate: Keyframe) -> float:
    """The fine detail on the object, which blur takes away."""
    return float(cv2.meanStdDev(cv2.Laplacian(candidate.gray, cv2.CV_16S, ksize=3), mask=candidate.mask)[1].item())
