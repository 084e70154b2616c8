"""H.264 in MP4, as every browser plays it."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

from dotsrs.arrays import Image, Size
from dotsrs.export.writer import Footage

KEYFRAME_SECONDS = 2.0

_TICK = Fraction(1, 90_000)
_BT601 = 6  # OpenCV's matrix, by its number in ITU-T H.273. Untold, players guess one from the picture's size.
_PLAYABLE_UNFINISHED = {"movflags": "frag_keyframe+empty_moov+default_base_moof", "flush_packets": "1"}


def even(size: Size, scale: float = 1.0) -> Size:
    """The nearest size that a movie can have, as colour is stored for pairs of pixels."""
    return max(2, int(size[0] * scale) // 2 * 2), max(2, int(size[1] * scale) // 2 * 2)


class Movie:
    """A video file whose frames keep their own times, counted from the first one's.

    Args:
        size: an `even` one.
        preset, quality: x264's preset and constant rate factor.
    """

    def __init__(self, path: Path, size: Size, footage: Footage, *, preset: str, quality: int) -> None:
        # FFmpeg would read a colon in a relative path as the end of a protocol's name.
        self._file = av.open(path.absolute(), "w", "mp4", _PLAYABLE_UNFINISHED if footage.live else {})
        options = {"preset": preset, "crf": str(quality), "tune": "zerolatency"}
        rate = max(Fraction(footage.rate).limit_denominator(1001), Fraction(1, 1000))
        self._stream = self._file.add_stream("libx264", rate, options)
        self._stream.time_base = _TICK
        encoder = self._stream.codec_context
        encoder.width, encoder.height = size
        encoder.pix_fmt, encoder.colorspace, encoder.color_range = "yuv420p", _BT601, ColorRange.MPEG
        encoder.time_base, encoder.gop_size = _TICK, max(1, round(KEYFRAME_SECONDS * footage.rate))
        encoder.thread_count = 1  # Its output depends on the number of threads.
        self._start: float | None = None
        self._tick, self._frame_ticks = -1, max(1, round(1 / (rate * _TICK)))

    def write(self, image: Image, time: float) -> None:
        """Add a BGR image."""
        self._start = time if self._start is None else self._start
        planes = np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420), np.uint8)
        frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
        self._tick = max(self._tick + 1, round((time - self._start) / _TICK))
        frame.pts, frame.time_base, frame.duration = self._tick, _TICK, self._frame_ticks
        self._file.mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._file.mux(self._stream.encode())
        self._file.close()

    def abandon(self) -> None:
        """Free the file, finished or not."""
        with suppress(av.FFmpegError):
            self._file.close()
