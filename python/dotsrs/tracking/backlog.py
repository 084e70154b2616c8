"""Frames that wait for a long time, in little memory."""

import pickle
import zlib
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from dotsrs.errors import VideoError
from dotsrs.frames import Frame
from dotsrs.video import Picture, Video

WHOLE_PIXELS = 100_000_000
"""Frames wait as they are until together they have so many pixels: 48 of them at 1080p."""

Reopen = Callable[[], Video]


class Backlog:
    """A queue of frames. Once it is long, they wait compressed, and without their pictures if there is `reopen`.

    Args:
        reopen: opens the frames' source again, to decode the pictures that were let go.
    """

    def __init__(self, reopen: Reopen | None) -> None:
        self._reopen = reopen
        self._video: Video | None = None
        self._waiting: deque[tuple[Frame | bytes, Picture | int | None]] = deque()
        """Each frame, with its picture or that picture's index."""

    def push(self, frame: Frame) -> None:
        picture, bare = frame.picture, replace(frame, picture=None)
        if len(self._waiting) * frame.size[0] * frame.size[1] < WHOLE_PIXELS:
            self._waiting.append((bare, picture))
        else:
            packed = zlib.compress(pickle.dumps(bare), zlib.Z_BEST_SPEED)
            self._waiting.append((packed, picture.index if picture and self._reopen else picture))

    def pop(self) -> Frame:
        kept, picture = self._waiting.popleft()
        frame: Frame = pickle.loads(zlib.decompress(kept)) if isinstance(kept, bytes) else kept
        return replace(frame, picture=self._decoded(picture) if isinstance(picture, int) else picture)

    def close(self) -> None:
        if self._video:
            self._video.close()

    def _decoded(self, index: int) -> Picture:
        assert self._reopen is not None
        self._video = self._video or self._reopen()
        for picture in self._video:
            if picture.index == index:
                return picture
        raise VideoError(f"{self._video.name}: it has changed while it was read")
