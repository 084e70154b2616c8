"""Masks at the picture's size for the tracked objects."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dotsrs import _native, parallel
from dotsrs.arrays import Image, Ints, Size
from dotsrs.frames import Objects
from dotsrs.video import Picture


class Masks:
    """Cuts the objects out, a few frames behind the tracker, and draws them."""

    def __init__(self, working: Size, rate: float, *, look_ahead: bool) -> None:
        self._working = working
        self._cutter = _native.Cutter(*working, rate, look_ahead, parallel.thread_count())
        self._waiting: deque[Picture] = deque()
        self._values: dict[int, int] = {}
        """The mask values that are taken, by id, the longest unseen first."""

    def push(self, found: _native.Found, picture: Picture) -> None:
        self._cutter.push(found, picture.bgr(self._working))
        self._waiting.append(picture)

    def ready(self, *, ended: bool) -> Iterator[tuple[_native.Found, Picture]]:
        """The frames that can be cut now, each with its picture."""
        while found := self._cutter.pop(ended):
            yield found, self._waiting.popleft()

    def draw(self, found: _native.Found, objects: Objects, picture: Picture) -> tuple[Objects, Image]:
        """The objects with the boxes of their masks, and the mask."""
        values, mask = self._values_of(objects.ids), np.zeros(picture.size[::-1], np.uint8)
        boxes = objects.boxes
        if len(objects):
            boxes = found.draw(values.tolist(), picture.gray(self._working), picture.gray(), mask)
        return Objects(objects.ids, boxes, objects.centers, values)[boxes[:, 0] < boxes[:, 2]], mask

    def _values_of(self, ids: Ints) -> NDArray[np.uint8]:
        """An id is its own value while it fits a byte. Later ones take the value that was unseen for longest."""
        present = {id_: self._values.pop(id_, 0) for id_ in ids.tolist()}
        for id_ in [id_ for id_, value in present.items() if not value]:
            free = set(range(1, _native.MOST_OBJECTS + 1)).difference(self._values.values(), present.values())
            if free:
                present[id_] = id_ if id_ in free else min(free)
            else:
                longest_unseen = next(iter(self._values))
                present[id_] = self._values.pop(longest_unseen)
        self._values |= present
        return np.array(list(present.values()), np.uint8)
