"""The second half of the tracker: from motion to frames with objects."""

from collections import deque
from collections.abc import Iterator

from dotsrs import _native
from dotsrs.arrays import Size
from dotsrs.frames import Dots, Frame, Objects, Segments
from dotsrs.tracking.masks import Masks
from dotsrs.tracking.motion import Moved, working_size
from dotsrs.video import Picture

LEAST_RATE = 5.0
"""Slower video is taken to have so many frames a second, so that every judgement rests on several frames."""


class FrameMaker:
    """Takes the motion of pictures, and gives their frames in order: at once, or after a bounded look ahead."""

    def __init__(
        self, size: Size, rate: float, *, look_ahead: bool, segments: int | None, masks: bool, pictures: bool
    ) -> None:
        working, rate = working_size(size), max(rate, LEAST_RATE)
        self.size = size
        self._scale = (size[0] / working[0], size[1] / working[1])
        most = segments - 1 if segments else _native.MOST_OBJECTS
        self._finder = _native.ObjectFinder(*working, rate, look_ahead, most)
        self._masks = Masks(working, rate, look_ahead=look_ahead) if masks else None
        self._pictures = pictures
        self._waiting: deque[tuple[int, float, Picture | None]] = deque()
        """The index, time and picture of each frame that is in the finder. A picture is kept only if it is needed."""

    def push(self, moved: Moved) -> Iterator[Frame]:
        """Take the next picture's motion, and give the frames that are ready now."""
        picture = moved.picture
        self._finder.push(moved.step)
        self._waiting.append((picture.index, picture.time, picture if self._pictures or self._masks else None))
        return self._ready(ended=False)

    def finish(self) -> Iterator[Frame]:
        """The frames that were still waiting for later ones."""
        return self._ready(ended=True)

    def _ready(self, *, ended: bool) -> Iterator[Frame]:
        while found := self._finder.pop(ended):
            index, time, picture = self._waiting.popleft()
            if self._masks and picture:
                self._masks.push(found, picture)
                yield from self._cut(self._masks, ended=False)
            else:
                yield self._frame(found, index, time, picture)
        if self._masks and ended:
            yield from self._cut(self._masks, ended=True)

    def _cut(self, masks: Masks, *, ended: bool) -> Iterator[Frame]:
        for found, picture in masks.ready(ended=ended):
            yield self._frame(found, picture.index, picture.time, picture)

    def _frame(self, found: _native.Found, index: int, time: float, picture: Picture | None) -> Frame:
        objects, mask = Objects(*found.objects(self._scale)), None
        if self._masks and picture:
            objects, mask = self._masks.draw(found, objects, picture)
        return Frame(
            index=index,
            time=time,
            size=self.size,
            camera=found.camera(self._scale),
            starts_shot=found.starts_shot,
            objects=objects,
            points=Dots(*found.points(self._scale)),
            compositions=Dots(*found.compositions(self._scale)),
            segments=Segments(*found.segments(self._scale)),
            mask=mask,
            picture=picture if self._pictures else None,
        )
