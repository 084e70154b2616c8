"""clips/: the stretches in which something moves, each as a video of its own."""

from collections import deque
from math import inf
from typing import Any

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
        self._moved = -inf
        self._stretches: list[dict[str, Any]] = []
        self.resources.callback(lambda: self._movie.abandon() if self._movie else None)

    def write(self, frame: Frame) -> None:
        picture = picture_of(frame)
        self._held.append(picture)
        if len(frame.objects):
            self._moved = frame.time
        room = max(1, MOST_HELD_BYTES // picture.nbytes)
        while self._held[0].time < frame.time - LEAD_SECONDS - _ROUNDING or len(self._held) > room:
            self._held.popleft()
            self._cut()
        if frame.time <= self._moved + LEAD_SECONDS + _ROUNDING:
            while self._held:
                self._add(self._held.popleft())

    def finish(self, summary: Summary) -> None:
        self._cut()
        summary["clips"] = self._stretches

    def _add(self, picture: Picture) -> None:
        time = round(picture.time, TIME_DIGITS)
        if self._movie is None:
            minutes, milliseconds = divmod(round(time * 1000), 60_000)
            name = f"{minutes // 60:02}h{minutes % 60:02}m{milliseconds / 1000:06.3f}s.mp4"
            self._movie = Movie(self.path / name, self._size, self.footage, preset="veryfast", quality=20)
            self._stretches.append({"file": f"{self.NAME}/{name}", "first_frame": picture.index, "first_time": time})
        self._movie.write(picture.bgr(self._size), time)
        self._stretches[-1].update(last_frame=picture.index, last_time=time)

    def _cut(self) -> None:
        if self._movie is not None:
            self._movie.finish()
            self._movie = None
