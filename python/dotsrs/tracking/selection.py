"""Keeping only the objects that the user asked for: by place, size and duration."""

from collections import deque
from collections.abc import Generator, Iterable, Sequence, Sized
from contextlib import closing
from dataclasses import dataclass, replace
from math import inf
from numbers import Real
from typing import Self

import cv2
import numpy as np

from dotsrs import parallel
from dotsrs.arrays import Bools, Size
from dotsrs.errors import ArgumentError, DamagedVideoError
from dotsrs.frames import Dots, Frame
from dotsrs.tracking.backlog import Backlog, Reopen
from dotsrs.video import Time, seconds

MOST_SECONDS = 60.0
"""The longest `min_duration`. Frames wait for that long."""
GONE_SECONDS = 2.0
"""An object that has not lasted long enough yet, and is not seen for so long, starts anew."""
FORGOTTEN_SECONDS = 600.0
"""The same for one that has lasted. Only one that a region or a size has hidden comes back so late."""

Region = str | Sequence[float] | Sequence[Sequence[float]]
"""In pixels, a box x0, y0, x1, y1 or the corners x, y of a polygon; as numbers, or as text with commas."""
Regions = Region | Sequence[Region]
Polygon = tuple[tuple[float, float], ...]

_ROUNDING = 1e-6  # seconds


@dataclass(frozen=True)
class Selection:
    """The settings of `dotsrs.track` that choose objects."""

    region: tuple[Polygon, ...] = ()
    ignore: tuple[Polygon, ...] = ()
    min_size: float = 0.0
    min_duration: float = 0.0

    @classmethod
    def of(cls, region: Regions | None, ignore: Regions | None, min_size: float, min_duration: Time) -> Self:
        """Check a caller's settings."""
        if not (isinstance(min_size, Real) and 0 <= float(min_size) < inf):
            raise ArgumentError(f"the smallest size must be a number of pixels from 0 up, not {min_size!r}")
        if (duration := seconds(min_duration)) > MOST_SECONDS:
            raise ArgumentError(f"the smallest duration can be at most {MOST_SECONDS:g} s, not {duration:g} s")
        return cls(_polygons(region), _polygons(ignore), float(min_size), duration)

    def check(self, name: str, size: Size) -> None:
        """Refuse to watch nothing, which would pass for a clip in which nothing moves."""
        if self.region and not any(_overlaps(polygon, size) for polygon in self.region):
            raise ArgumentError(f"{name}: the region lies outside the picture, which is {size[0]}x{size[1]}")

    def apply(self, frames: Iterable[Frame], reopen: Reopen | None = None) -> Generator[Frame]:
        """The same frames without the other objects, in masks and dots too.

        Args:
            reopen: opens their source again. Without it, pictures wait in memory for `min_duration`.
        """
        if self.region or self.ignore or self.min_size:
            frames = (_keeping(frame, self._wanted(frame)) for frame in frames)
        yield from _lasting(frames, self.min_duration, reopen) if self.min_duration else frames

    def _wanted(self, frame: Frame) -> Bools:
        boxes, centers = frame.objects.boxes, frame.objects.centers.tolist()
        placed = [(not self.region or _within(self.region, at)) and not _within(self.ignore, at) for at in centers]
        sides = np.max(boxes[:, 2:] - boxes[:, :2], axis=1)
        return np.asarray(np.array(placed, bool) & (sides >= self.min_size))


@dataclass
class _Stay:
    """A stretch of time in which an object is seen."""

    first: float
    last: float
    lasted: bool = False

    def is_over(self, now: float) -> bool:
        return now - self.last > (FORGOTTEN_SECONDS if self.lasted else GONE_SECONDS)


def _lasting(frames: Iterable[Frame], duration: float, reopen: Reopen | None) -> Generator[Frame]:
    """Hold each frame until all its objects have either lasted or gone."""
    backlog = Backlog(reopen)
    stays: dict[int, _Stay] = {}
    waiting: deque[list[_Stay]] = deque()  # those of each frame in the backlog

    def release(now: float) -> Generator[Frame]:
        while waiting and all(stay.lasted or stay.is_over(now) for stay in waiting[0]):
            parallel.check_abandoned()
            yield _keeping(backlog.pop(), np.array([stay.lasted for stay in waiting.popleft()], bool))

    with closing(backlog):
        try:
            for frame in frames:
                now = frame.time
                seen = [stays.setdefault(id_, _Stay(now, now)) for id_ in frame.objects.ids.tolist()]
                for stay in seen:
                    stay.last, stay.lasted = now, now - stay.first >= duration - _ROUNDING
                stays = {id_: stay for id_, stay in stays.items() if not stay.is_over(now)}
                backlog.push(frame)
                waiting.append(seen)
                yield from release(now)
        except DamagedVideoError:
            yield from release(inf)
            raise
        yield from release(inf)


def _keeping(frame: Frame, kept: Bools) -> Frame:
    if kept.all():
        return frame
    objects, mask = frame.objects[kept], frame.mask
    if mask is not None and objects.mask_values is not None:
        table = np.zeros(256, np.uint8)
        table[objects.mask_values] = objects.mask_values
        mask = np.asarray(cv2.LUT(mask, table))

    def disowned(dots: Dots) -> Dots:
        return replace(dots, objects=np.where(np.isin(dots.objects, objects.ids), dots.objects, 0))

    points, compositions = disowned(frame.points), disowned(frame.compositions)
    return replace(frame, objects=objects, mask=mask, points=points, compositions=compositions)


def _within(polygons: Iterable[Polygon], place: list[float]) -> bool:
    return any(cv2.pointPolygonTest(np.array(polygon, np.float32), place, False) >= 0 for polygon in polygons)


def _overlaps(polygon: Polygon, size: Size) -> bool:
    return bool((np.max(polygon, axis=0) > 0).all() and (np.min(polygon, axis=0) < size).all())


def _polygons(regions: Regions | None) -> tuple[Polygon, ...]:
    if regions is None:
        return ()
    if isinstance(regions, str) or not np.iterable(regions):
        return (_polygon(regions),)
    # The parts of one region are numbers or corners.
    parts = list(regions)
    several = all(isinstance(part, str) or (isinstance(part, Sized) and len(part) != 2) for part in parts)
    return tuple(map(_polygon, parts if several else [parts]))


def _polygon(region: object) -> Polygon:
    numbers = region.replace(",", " ").split() if isinstance(region, str) else region
    try:
        corners = np.array(numbers, float).reshape(-1, 2)
    except (TypeError, ValueError):
        corners = np.empty((0, 2))
    if len(corners) == 2 and (corners[0] < corners[1]).all():
        (x0, y0), (x1, y1) = corners
        corners = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
    if len(corners) < 3 or not np.isfinite(corners).all():
        raise ArgumentError(f"{region!r} is not a region: give a box x0,y0,x1,y1 or three or more corners x,y")
    if np.ptp(corners, axis=0).min() <= 1:
        raise ArgumentError(f"the region {region!r} is no more than a pixel across: give pixels, not fractions")
    return tuple((x, y) for x, y in corners.tolist())
