"""The second half of the tracker: from motion to frames with objects."""

from collections import deque
from collections.abc import Iterator

from dotsrs import _native
from dotsrs.arrays import Size
from dotsrs.frames import Dots, Frame, Objects, Segments
from dotsrs.tracking.masks import MOST_OBJECTS, Masks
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
        self._finder = _native.ObjectFinder(*working, rate, look_ahead, segments - 1 if segments else MOST_OBJECTS)
        self._masks = Masks(working, rate, look_ahead=look_ahead) if masks else None
        self._pictures = pictures
        self._waiting: deque[tuple[int, float, Picture | None]] = deque()
        self._uncut: deque[Picture] = deque()

    def push(self, moved: Moved) -> Iterator[Frame]:
        """Take the next picture's motion, and give the frames that are ready now."""
        picture = moved.picture
        self._finder.push(moved.step)
        self._waiting.append((picture.index, picture.time, picture if self._pictures or self._masks else None))
        if self._masks:
            self._uncut.append(picture)
        return map(self._frame, self._ready(ended=False))

    def finish(self) -> Iterator[Frame]:
        """The frames that were still waiting for later ones."""
        return map(self._frame, self._ready(ended=True))

    def _ready(self, *, ended: bool) -> Iterator[_native.Found]:
        for found in iter(lambda: self._finder.pop(ended), None):
            if self._masks:
                self._masks.push(found, self._uncut.popleft())
                yield from self._masks.ready(ended=False)
            else:
                yield found
        if self._masks:
            yield from self._masks.ready(ended=ended)

    def _frame(self, found: _native.Found) -> Frame:
        index, time, picture = self._waiting.popleft()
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
