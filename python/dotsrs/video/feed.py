"""What every kind of source hands to the reader."""

from collections.abc import Generator
from dataclasses import dataclass, field
from os import PathLike

from dotsrs.video.picture import Picture

Source = str | PathLike[str] | int
"""A video file, a folder of frames, a still image, a stream's URL or a camera."""

Pictures = Generator[Picture, None, None]

ASSUMED_RATE = 25.0  # frames a second, for a source that states none


class Unreadable(Exception):
    """Why a source cannot be read, or read further. The reader puts the source's name in front."""


@dataclass(frozen=True)
class Feed:
    """An open source.

    Attributes:
        pictures: the source's first picture, then at least those of the wanted span. Closing it frees the source.
        rate: frames a second.
        frames: how many the whole source should hold, if that is known.
        live: whether the source runs on when nobody reads it.
        faults: the damage that reading has passed over so far, each kind once.
    """

    pictures: Pictures
    rate: float = ASSUMED_RATE
    frames: int | None = None
    live: bool = False
    faults: set[str] = field(default_factory=set)
