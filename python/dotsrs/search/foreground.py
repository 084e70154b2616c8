"""The filters: which parts of each picture show an object."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, Self

import cv2
import numpy as np

from dotsrs.arrays import Image
from dotsrs.errors import ArgumentError, DamagedVideoError
from dotsrs.parallel import tick
from dotsrs.storage import FilePath
from dotsrs.tracking import track
from dotsrs.tracking.motion import working_size
from dotsrs.video import Picture, read

MEDIAN_PICTURES = 16
"""The background is the median of this many pictures, or up to twice as many."""
LEARNING_SECONDS = 30.0
"""How long the background takes to follow a change of light."""

Filter = Literal["motion", "background", "none"]
Box = tuple[int, int, int, int]


@dataclass(frozen=True, eq=False)
class Region:
    """A part of a picture.

    Attributes:
        track: the tracker's id of the object, or 0 where there is no tracker.
        mask: the picture's mask, in which the region has `value`; None if the whole picture is the region.
    """

    picture: Picture
    track: int
    box: Box
    mask: Image | None = None
    value: int = 255

    @classmethod
    def all_of(cls, picture: Picture) -> Self:
        return cls(picture, 0, (0, 0, *picture.size))


def moving(path: FilePath) -> Iterator[Region]:
    """Each object that the tracker finds, in each frame."""
    with track(path, masks=True, pictures=True) as frames:
        for frame in frames:
            objects = frame.objects
            assert frame.picture is not None
            assert objects.mask_values is not None
            for id_, box, value in zip(objects.ids, objects.boxes, objects.mask_values, strict=True):
                x0, y0, x1, y1 = (max(0, round(float(side))) for side in box)
                yield Region(frame.picture, int(id_), (x0, y0, x1, y1), frame.mask, int(value))


def subtracted(path: FilePath) -> Iterator[Region]:
    """All that differs from the background of a fixed camera, as one region a frame."""
    model = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    model.apply(_median_picture(path), learningRate=1)
    with read(path) as video:
        for count, picture in enumerate(video):
            tick(count, video.expected_frames)
            changed = model.apply(picture.bgr(working_size(video.size)), learningRate=1 / LEARNING_SECONDS / video.rate)
            changed = cv2.morphologyEx(cv2.medianBlur(changed, 5), cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
            mask = np.asarray(cv2.resize(changed, video.size, interpolation=cv2.INTER_NEAREST), np.uint8)
            x, y, width, height = cv2.boundingRect(mask)
            yield Region(picture, 0, (x, y, x + width, y + height), mask)


def whole(path: FilePath) -> Iterator[Region]:
    """Every picture, from edge to edge."""
    with read(path) as video:
        for count, picture in enumerate(video):
            tick(count, video.expected_frames)
            yield Region.all_of(picture)


FILTERS: dict[Filter, Callable[[FilePath], Iterator[Region]]] = {
    "motion": moving,
    "background": subtracted,
    "none": whole,
}


def check_filter(filter: Filter) -> None:
    if not isinstance(filter, str) or filter not in FILTERS:
        raise ArgumentError(f"filter must be one of {', '.join(FILTERS)}, not {filter!r}")


def _median_picture(path: FilePath) -> Image:
    samples, step = [], 1
    with read(path) as video, suppress(DamagedVideoError):  # the second reading reports the damage
        for count, picture in enumerate(video):
            tick(0, None)
            if count % step == 0:
                samples.append(picture.bgr(working_size(video.size)))
            if len(samples) == 2 * MEDIAN_PICTURES:
                samples, step = samples[::2], 2 * step
    return np.asarray(np.median(samples, axis=0), np.uint8)
