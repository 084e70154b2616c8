"""From a container's timestamps to seconds that start at 0 and always rise."""

from collections import deque

import av


class Stamps:
    """Finds each frame's timestamp.

    AVI files, and MP4s copied from them, stamp packets in the order of decoding. Where the codec reorders frames, the
    stamps then come out shuffled, and the right one for a frame is the oldest that is not yet used.
    """

    def __init__(self, reorders: bool) -> None:
        self._in_decoding_order = reorders
        self._unused: deque[int] = deque()

    def note(self, packet: av.Packet[av.VideoStream]) -> None:
        if self._in_decoding_order and packet.pts is not None and not packet.is_discard:
            self._in_decoding_order = not self._unused or packet.pts > self._unused[-1]
            self._unused.append(packet.pts)

    def of(self, frame: av.VideoFrame) -> int | None:
        if not self._in_decoding_order or frame.pts is None:
            return frame.best_effort_timestamp
        if frame.key_frame or frame.interlaced_frame:  # makes up for packets that gave no frame of their own
            while self._unused and self._unused[0] < frame.pts:
                self._unused.popleft()
        return self._unused.popleft() if self._unused else frame.pts


class Clock:
    """Gives each frame its time. Where a stamp is missing or runs backwards, time goes on by one frame."""

    def __init__(self, rate: float) -> None:
        self._step = 1 / rate
        self._origin: float | None = None
        self._last = -self._step
        self._behind = False

    def time(self, stamp: float | None) -> float:
        time = self._last + self._step
        if stamp is not None:
            behind = self._origin is not None and stamp - self._origin <= self._last
            # One stamp in the past is a glitch. Two in a row mean that the clock was reset.
            if self._origin is None or (behind and self._behind):
                self._origin, behind = stamp - time, False
            elif not behind:
                time = stamp - self._origin
            self._behind = behind
        self._last = time
        return time
