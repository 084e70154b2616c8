"""A video's frames as overlapping stretches of about half a second, alike at any frame rate."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from math import ceil, log2

import numpy as np

from dotsrs.arrays import Doubles, Floats, Image, Ints, Size
from dotsrs.errors import ArgumentError, DamagedVideoError
from dotsrs.frames import Dots, Frame
from dotsrs.recognition import pictures

STEP_SECONDS = 0.064
"""The least time between moments: two frames at 25 or 30 a second."""
STEPS = 6
"""From the first moment of a stretch to the last."""
HOP = 3
"""Steps from one stretch to the next."""
SCENE_AREA = 160 * 120
"""Pixels at which the whole picture is described."""
MOST_AREA = 1 << 20
"""Pixels of the largest picture that an object is cut from."""


@dataclass(eq=False)
class Moment:
    """A frame that recognition looks at.

    Attributes:
        camera: (3, 3) the map of the background from the previous moment to this one.
        frames: how many frames have passed since then.
    """

    frame: Frame
    camera: Doubles
    frames: int
    _images: dict[tuple[Size, bool], Image] = field(default_factory=dict)

    def image(self, size: Size, *, colour: bool = False) -> Image:
        if self.frame.picture is None:
            raise ArgumentError("recognition needs the frames of track(video, pictures=True)")
        if (size, colour) not in self._images:
            self._images[size, colour] = (self.frame.picture.bgr if colour else self.frame.picture.gray)(size)
        return self._images[size, colour]

    def crop(self, center: Doubles, extent: float, side: int, *, colour: bool = False) -> Image:
        """The square of `extent` pixels round `center`, at `side` pixels. Past the picture, its edge goes on."""
        width, height = self.frame.size
        halvings = max(0, round(log2(extent / side)), ceil(log2(width * height / MOST_AREA) / 2))
        size = max(1, width >> halvings), max(1, height >> halvings)
        x, y = size[0] / width, size[1] / height
        view = pictures.scaling(x * extent / side, y * extent / side, *((center - extent / 2) * (x, y)))
        return pictures.warped(self.image(size, colour=colour), view, (side, side))


@dataclass(frozen=True, eq=False)
class Stretch:
    """`STEPS` + 1 moments of one shot. A shot too short for that repeats its last moment.

    Attributes:
        frames: how many frames it covers that no earlier stretch did.
    """

    moments: tuple[Moment, ...]
    frames: int

    @property
    def middle(self) -> Moment:
        return self.moments[STEPS // 2]

    @cached_property
    def seconds(self) -> Doubles:
        """(STEPS,) the length of each step."""
        return np.array([max(two.frame.time - one.frame.time, STEP_SECONDS) for one, two in pairwise(self.moments)])

    @cached_property
    def views(self) -> Doubles:
        """(STEPS + 1, 3, 3) the map of the background from the middle moment to each one."""
        maps = [np.eye(3)]
        for moment in self.moments[1:]:
            maps.append(moment.camera @ maps[-1])
        back = np.linalg.pinv(maps[STEPS // 2])
        return np.array([view @ back for view in maps])

    @cached_property
    def boxes(self) -> dict[int, Doubles]:
        """For each object, (STEPS + 1, 4) its boxes moved with the background to the middle moment; NaN if unseen."""
        boxes: dict[int, Doubles] = defaultdict(lambda: np.full((STEPS + 1, 4), np.nan))
        for place, (moment, back) in enumerate(zip(self.moments, np.linalg.pinv(self.views), strict=True)):
            objects = moment.frame.objects
            shifts = pictures.mapped(back, objects.centers) - objects.centers
            for id_, box in zip(objects.ids.tolist(), objects.boxes + np.hstack([shifts, shifts]), strict=True):
                boxes[id_][place] = box
        return dict(boxes)

    @cached_property
    def velocities(self) -> list[Doubles]:
        """At the end of each step, (points, 2) its points' motion over the background, in pixels a second."""
        velocities = []
        for (before, moment), seconds in zip(pairwise(self.moments), self.seconds, strict=True):
            points = moment.frame.points
            flows = points.positions - pictures.mapped(moment.frame.camera, points.positions - points.flows)
            if moment.frames != 1:  # the latest flow is a poor stand-in for the way since the previous moment
                here, there = same_dots(points, before.frame.points)
                flows *= moment.frames
                origins = pictures.mapped(moment.camera, before.frame.points.positions[there])
                flows[here] = points.positions[here] - origins
            velocities.append(flows / seconds)
        return velocities

    @cached_property
    def scene_size(self) -> Size:
        """The size at which the whole picture is described. No side is more than three times the other."""
        width, height = self.middle.frame.size
        aspect = np.clip(width / height, 1 / 3, 3)
        return round(np.sqrt(SCENE_AREA * aspect)), round(np.sqrt(SCENE_AREA / aspect))

    def scene(self, moment: Moment, camera: Doubles) -> Image:
        """A moment's gray picture at `scene_size`, seen from where `camera` maps the background to it."""
        return self.seen_through(moment.image(self.scene_size), camera)

    def seen_through(self, image: Image, camera: Doubles) -> Image:
        """The same for any image of `scene_size`."""
        shrink = pictures.scaling(*np.divide(self.scene_size, self.middle.frame.size))
        return pictures.warped(image, shrink @ camera @ np.linalg.inv(shrink), self.scene_size)

    @cached_property
    def flows(self) -> Floats:
        """(STEPS, height, width, 2) each step's flow less the camera's, in pixels a second at half `scene_size`."""
        half = self.scene_size[0] // 2, self.scene_size[1] // 2
        pairs = ((one.image(self.scene_size), self.scene(two, two.camera)) for one, two in pairwise(self.moments))
        flows = pictures.dense_flows([pictures.resized(image, half) for image in pair] for pair in pairs)
        flows /= self.seconds[:, None, None, None].astype(np.float32)
        return flows


def same_dots(some: Dots, others: Dots) -> tuple[Ints, Ints]:
    """The places in each of the dots that are in both. Dots are in order of id."""
    places = np.searchsorted(others.ids, some.ids)
    (shared,) = np.nonzero(np.append(others.ids, -1)[places] == some.ids)
    return shared, places[shared]


def cut(frames: Iterable[Frame]) -> Iterator[Stretch]:
    """The stretches of `track(video, pictures=True)`. A damaged video gives those that it has, and then its error."""
    cutter = _Cutter()
    try:
        for frame in frames:
            yield from cutter.push(frame)
    except DamagedVideoError:
        yield from cutter.finish()
        raise
    yield from cutter.finish()


class _Cutter:
    def __init__(self) -> None:
        self._moments: deque[Moment] = deque(maxlen=STEPS + 1)
        self._fresh: list[Moment] = []
        self._camera, self._frames = np.eye(3), 0

    def push(self, frame: Frame) -> Iterator[Stretch]:
        if frame.starts_shot:
            yield from self.finish()
        self._camera, self._frames = frame.camera @ self._camera, self._frames + 1
        if not self._moments or round(frame.time - self._moments[-1].frame.time, 6) >= STEP_SECONDS:
            self._moments.append(Moment(frame, self._camera, self._frames))
            self._fresh.append(self._moments[-1])
            self._camera, self._frames = np.eye(3), 0
            if len(self._moments) > STEPS and len(self._fresh) >= HOP:
                yield self._cut()

    def finish(self) -> Iterator[Stretch]:
        """End the shot, with a stretch for the moments that none has covered."""
        if self._fresh:
            while len(self._moments) <= STEPS:
                self._moments.append(Moment(self._moments[-1].frame, np.eye(3), 0))
            yield self._cut()
        self._moments.clear()
        self._camera, self._frames = np.eye(3), 0

    def _cut(self) -> Stretch:
        fresh, self._fresh = self._fresh, []
        return Stretch(tuple(self._moments), sum(moment.frames for moment in fresh))
