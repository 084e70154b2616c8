"""overlay.mp4: the clip with what was found drawn on it."""

from math import sqrt

from dotsrs.export.drawing import Painter
from dotsrs.export.movie import Movie, even
from dotsrs.export.summary import Summary
from dotsrs.export.writer import Writer
from dotsrs.frames import Frame

MOST_PIXELS = 1920 * 1080
"""Larger footage is shown at this area, which any browser plays."""


class Overlay(Writer):
    NAME = "overlay.mp4"
    NEEDS_PICTURES = True

    def begin(self) -> None:
        width, height = self.footage.size
        size = even((width, height), min(1.0, sqrt(MOST_PIXELS / (width * height))))
        self._painter = Painter(size)
        self._movie = Movie(self.path, size, self.footage, preset="superfast", quality=24)
        self.resources.callback(self._movie.abandon)

    def write(self, frame: Frame) -> None:
        self._movie.write(self._painter.paint(frame), frame.time)

    def finish(self, summary: Summary) -> None:
        self._movie.finish()
