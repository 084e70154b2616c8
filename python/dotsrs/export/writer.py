"""What every writer shares."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, TextIO

from dotsrs.arrays import Size
from dotsrs.export.summary import Summary
from dotsrs.frames import Frame
from dotsrs.video import Picture, Video


@dataclass(frozen=True)
class Footage:
    """What is known of a clip before its first frame.

    Attributes:
        rate: the frames a second that reach the writers.
        live: whether files are read while they are written.
        unthinned: opens the source again with all its pictures, if the writers get only some and that can be done.
    """

    size: Size
    rate: float
    live: bool = False
    unthinned: Callable[[], Video] | None = None


class Writer:
    """Writes one file or folder of a clip's result as the frames come, in memory that does not grow with them."""

    NAME: ClassVar[str]
    """The file or folder, within the clip's folder."""
    NEEDS_PICTURES: ClassVar[bool] = False
    IS_FORMAT: ClassVar[bool] = False
    """Whether `--format` offers it."""

    def __init__(self, folder: Path, footage: Footage, resources: ExitStack) -> None:
        self.path, self.footage, self.resources = folder / self.NAME, footage, resources
        self.begin()

    def begin(self) -> None:
        """Open what is needed. Whatever must be closed goes into `resources`."""

    def write(self, frame: Frame) -> None:
        """Take the next frame."""

    def finish(self, summary: Summary) -> None:
        """Complete the output, and add to the summary what it should say of it."""

    def open_text(self) -> TextIO:
        """The writer's file. For a live source, each line reaches it at once."""
        buffering = 1 if self.footage.live else -1
        return self.resources.enter_context(self.path.open("w", buffering, encoding="utf-8", newline=""))


def picture_of(frame: Frame) -> Picture:
    assert frame.picture is not None, "a writer that needs pictures must say so"
    return frame.picture
