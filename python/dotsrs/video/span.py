"""Which frames of a video are wanted."""

import math
import re
import sys
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Self

from dotsrs.errors import ArgumentError
from dotsrs.video.picture import Picture

Time = float | str
"""Seconds, or text such as "90", "1:30" or "00:01:30.5"."""

_CLOCK_TEXT = re.compile(r"(\d+(:[0-5]?\d){0,2})?(\.\d+)?")
_ROUNDING = 1e-6  # seconds; a frame at exactly `start` must not fall before it


def seconds(time: Time) -> float:
    """A time as a number of seconds."""
    if isinstance(time, str) and time.strip() and _CLOCK_TEXT.fullmatch(time.strip()):
        return sum((float(part) * 60.0**place for place, part in enumerate(reversed(time.split(":")))), 0.0)
    if isinstance(time, Real) and float(time) >= 0:
        return float(time)
    raise ArgumentError(f"{time!r} is not a time: give seconds from 0 up, or hh:mm:ss")


@dataclass(frozen=True)
class Span:
    """Frames at least `every` and `interval` seconds apart, from `start` up to but not including `end`."""

    start: float = 0.0
    end: float = math.inf
    every: int = 1
    interval: float = 0.0

    @classmethod
    def of(cls, start: Time | None, end: Time | None, every: int, interval: Time = 0) -> Self:
        """Check a caller's settings."""
        limits = 0.0 if start is None else seconds(start), math.inf if end is None else seconds(end)
        span = cls(*limits, every, seconds(interval))
        if span.end <= span.start:
            raise ArgumentError(f"the end ({span.end:g} s) must come after the start ({span.start:g} s)")
        if not isinstance(every, Integral) or int(every) < 1:
            raise ArgumentError(f"every must be a whole number from 1 up, not {every!r}")
        return span

    def over(self, time: float) -> bool:
        return time >= self.end - _ROUNDING

    def is_due(self, picture: Picture, last: Picture | None) -> bool:
        """Whether `picture` is wanted, after the `last` that was."""
        if last is None:
            return picture.time >= self.start - _ROUNDING
        return picture.index - last.index >= self.every and picture.time - last.time >= self.interval - _ROUNDING

    def stride(self, rate: float) -> int:
        """From one wanted frame to the next, in a video that runs at a steady rate."""
        return max(self.every, math.ceil(min((self.interval - _ROUNDING) * rate, sys.maxsize)))

    def indices(self, frames: int, rate: float) -> range:
        """The wanted frames of a video that runs at a steady rate."""
        first, stop = (math.ceil(min((time - _ROUNDING) * rate, frames)) for time in (self.start, self.end))
        return range(first, stop, self.stride(rate))
