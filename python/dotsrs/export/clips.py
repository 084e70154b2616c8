"""clips/: the stretches in which something moves, each as a video of its own."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from math import inf
from typing import Any

from dotsrs.errors import DamagedVideoError
from dotsrs.export.movie import Movie, even
from dotsrs.export.summary import TIME_DIGITS, Summary
from dotsrs.export.writer import Writer, picture_of
from dotsrs.frames import Frame
from dotsrs.video import Picture

LEAD_SECONDS = 1.0
"""Kept before a movement and after it. Stretches that would touch are one."""
MOST_HELD_BYTES = 400 << 20
"""Shortens the lead-in beyond 4K at 30 frames a second."""

_ROUNDING = 1e-6  # seconds


class Clips(Writer):
    NAME = "clips"
    NEEDS_PICTURES = True

    def begin(self) -> None:
        self.path.mkdir()
        self._size = even(self.footage.size)
        self._held: deque[Picture] = deque()
        self._movie: Movie | None = None
        self._moved, self._moving = -inf, False
        self._source = self.resources.enter_context(self.footage.unthinned()) if self.footage.unthinned else None
        self._stretches: list[dict[str, Any]] = []
        self.resources.callback(lambda: self._movie.abandon() if self._movie else None)

    def write(self, frame: Frame) -> None:
        for picture in self._passed_over(frame.index):
            self._take(picture)
        self._moving = len(frame.objects) > 0
        self._take(picture_of(frame))

    def finish(self, summary: Summary) -> None:
        for picture in self._passed_over(inf):
            self._take(picture)
        self._cut()
        summary["clips"] = self._stretches

    def _passed_over(self, until: float) -> Iterator[Picture]:
        """The pictures since the last frame that the tracker did not look at."""
        with suppress(DamagedVideoError):  # the tracker's reader reports it
            yield from takewhile(lambda picture: picture.index < until, self._source or ())

    def _take(self, picture: Picture) -> None:
        self._held.append(picture)
        if self._moving:
            self._moved = picture.time
        room = max(1, MOST_HELD_BYTES // picture.nbytes)
        while self._held[0].time < picture.time - LEAD_SECONDS - _ROUNDING or len(self._held) > room:
            self._held.popleft()
            self._cut()
        if picture.time <= self._moved + LEAD_SECONDS + _ROUNDING:
            while self._held:
                self._add(self._held.popleft())

    def _add(self, picture: Picture) -> None:
        time = round(picture.time, TIME_DIGITS)
        if self._movie is None:
            minutes, milliseconds = divmod(round(time * 1000), 60_000)
            name = f"{minutes // 60:02}h{minutes % 60:02}m{milliseconds / 1000:06.3f}s.mp4"
            footage = replace(self.footage, rate=self._source.rate) if self._source else self.footage
            self._movie = Movie(self.path / name, self._size, footage, preset="veryfast", quality=20)
            self._stretches.append({"file": f"{self.NAME}/{name}", "first_frame": picture.index, "first_time": time})
        self._movie.write(picture.bgr(self._size), time)
        self._stretches[-1].update(last_frame=picture.index, last_time=time)

    def _cut(self) -> None:
        if self._movie is not None:
            self._movie.finish()
            self._movie = None
