"""Pictures from anything that FFmpeg opens."""

import errno
import math
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import cast

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from dotsrs import parallel
from dotsrs.video import limits
from dotsrs.video.clock import Clock, Stamps
from dotsrs.video.display import display_of
from dotsrs.video.ending import Ending
from dotsrs.video.feed import ASSUMED_RATE, Feed, Pictures, Unreadable
from dotsrs.video.picture import Picture
from dotsrs.video.pixels import pixels_of
from dotsrs.video.skipping import VideoPacket, can_skip, shown, skip

Opener = Callable[[dict[str, str]], InputContainer]
"""Opens the source, with these options for FFmpeg besides its own."""

_Decoded = tuple[int, int | None, av.VideoFrame]  # a frame with its index and its stamp

_SIZE_GUARD = {"max_pixels": str(limits.MAX_PIXELS)}  # FFmpeg then refuses a picture before it takes memory for it
_UNDECODABLE = "no picture in it can be decoded: it is damaged, or far past the size limit"
_MAX_THREADS = 8  # each holds a frame, and more of them gain little
_PIXELS_PER_THREAD = 500_000  # more threads would cost a sixth more CPU time, and only wait for the tracker
_MAX_HELD_FRAMES = 16 + _MAX_THREADS  # by a decoder, for reordering and in its threads
_MAX_RATE = 10_000  # frames a second; above this it is the clock's resolution that a container states


def decode(opener: Opener, start: float = 0.0, *, remote: bool = False, options: dict[str, str] | None = None) -> Feed:
    """Open a source, with these options for its decoder. A remote one is live unless it states its length."""
    decoder = _Decoder(opener, remote, options or {})
    container = decoder.container
    frames = round((container.duration or 0) / av.time_base * decoder.rate)
    if entries := decoder.stream.frames:  # an edit list hides some of them
        frames = min(entries, frames or entries)
    pictures = decoder.pictures(0.0 if remote else start)
    return Feed(pictures, decoder.rate, None if decoder.live else frames or None, decoder.live, decoder.faults)


class _Decoder:
    def __init__(self, opener: Opener, remote: bool, options: dict[str, str]) -> None:
        self._opener, self._remote, self._options = opener, remote, options
        self._threads = max(1, min(parallel.thread_count(), _MAX_THREADS))
        self._packets_since_error = math.inf
        self.faults: set[str] = set()
        self._open()
        self._waiting_since = time.monotonic()
        self.live = remote and not _has_length(self.container, self.stream)
        stated = (float(rate) for rate in (self.stream.average_rate, self.stream.guessed_rate) if rate)
        self.rate = next((rate for rate in stated if 0 < rate <= _MAX_RATE), ASSUMED_RATE)

    def pictures(self, start: float) -> Pictures:
        try:
            frames = self._frames(self._packets())
            if (first := next(frames, None)) is None:
                raise Unreadable(self._why_no_picture())
            _, first_stamp, first_frame = first
            size, orientation = display_of(first_frame, float(self.stream.sample_aspect_ratio or 1))
            tick, clock, converter = float(self.stream.time_base), Clock(self.rate), VideoReformatter()
            by_arrival = self.live and bool(self.container.format.flags & av.format.Flags.no_timestamps.value)
            skip_from = first_stamp if can_skip(self.stream, first_frame) else None
            if start and skip_from is not None:
                frames = self._frames_from(skip_from, skip_from + start / tick)
            for index, stamp, frame in self._to_the_last(chain([first], frames), skip_from):
                seconds = time.monotonic() if by_arrival else None if stamp is None else stamp * tick
                yield Picture(index, clock.time(seconds), size, pixels_of(frame, converter), orientation)
        finally:
            self.container.close()

    def _open(self) -> None:
        self.container = self._opener(_SIZE_GUARD)
        try:
            self.stream = _main_stream(self.container)
        except Unreadable:
            self.container.close()
            raise
        codec = self.stream.codec_context
        codec.options = {**_SIZE_GUARD, **self._options}
        if pixels := codec.width * codec.height:
            self._threads = min(self._threads, math.ceil(pixels / _PIXELS_PER_THREAD))
        codec.thread_type, codec.thread_count = "AUTO", self._threads

    def _reopened(self) -> Iterator[VideoPacket]:
        self.container.close()
        self._open()
        return self._packets()

    def _why_no_picture(self) -> str:
        """The size guard leaves no trace of why it refused, so read a file's header without it, decoding nothing."""
        if self._remote:
            return min(self.faults, default=_UNDECODABLE)
        with self._opener({"skip_frame": "all"}) as container:
            codec = _main_stream(container).codec_context
            return limits.oversize((codec.width, codec.height)) or _UNDECODABLE

    def _packets(self) -> Iterator[VideoPacket]:
        """The video's packets. Half a packet at the end is left out: decoder threads would lose frames over it."""
        ending, index = Ending(self.container, self.stream, self.rate), self.stream.index
        broken: list[VideoPacket] = []
        try:
            for packet in self.container.demux():
                parallel.check_abandoned()  # packets that are skipped, or decoded and left out, never `tick`
                if self._remote and time.monotonic() - self._waiting_since > limits.STALL_SECONDS:
                    raise TimeoutError  # sound or noise still comes, but no picture
                ending.note(packet)
                if packet.stream_index == index and packet.size:
                    yield from broken
                    broken = [cast(VideoPacket, packet)]
                    if not packet.is_corrupt:
                        yield broken.pop()
        except (av.ExitError, TimeoutError):
            self.faults.add(limits.stalled())
        except av.FFmpegError as error:
            if not (self.live and error.errno == errno.EIO):  # a stream of no stated length ends by hanging up
                self.faults.add(f"reading stopped early ({error.strerror})")
        else:
            if not self.live and (broken or ending.is_early()):
                self.faults.add("the file is cut short")

    def _frames(self, packets: Iterable[VideoPacket]) -> Iterator[_Decoded]:
        """Goes on past packets that cannot be decoded."""
        codec = self.stream.codec_context
        stamps, index, keyed = Stamps(codec.has_b_frames), 0, False
        for packet in chain(packets, [None]):
            if packet is not None:
                stamps.note(packet)
                keyed = keyed or packet.is_keyframe
            try:
                frames = codec.decode(packet)
                self._packets_since_error += 1
            except MemoryError:  # FFmpeg's, which is no damage
                raise
            except av.FFmpegError:
                frames = []
                if keyed:  # a recording that joins a broadcast starts with packets that nothing can decode
                    self.faults.add("some frames cannot be decoded")
                    self._packets_since_error = 0
            for frame in frames:
                if frame.is_corrupt or frame.decode_error_flags:
                    self.faults.add("some frames are damaged")
                yield index, stamps.of(frame), frame
                index, self._waiting_since = index + 1, time.monotonic()

    def _frames_from(self, first: int, start: float) -> Iterator[_Decoded]:
        """The frames after the first, less most of those before the stamp `start`."""
        packets = self._reopened()
        passed, held = skip(packets, first, start)
        frames = self._frames(chain(held, packets))
        landing = next(frames, None)
        if landing and landing[1] is not None and landing[1] <= (held[0].pts or 0):
            passed += shown(held, first, landing[1])
            frames = chain([landing], frames)
        else:  # the key frame did not stand alone, as with intra refresh, so frames would go uncounted
            passed, frames = 0, self._frames(self._reopened())
        yield from ((passed + index, stamp, frame) for index, stamp, frame in frames if passed + index > 0)

    def _to_the_last(self, frames: Iterator[_Decoded], skip_from: int | None) -> Iterator[_Decoded]:
        """If a file's last packets fail, PyAV loses the frames that decoder threads hold. One thread finds them."""
        for last in frames:
            yield last
        index, stamp, _ = last
        if self._remote or self._threads == 1 or self._packets_since_error > _MAX_THREADS or stamp is None:
            return
        self._threads = 1
        again = self._frames(self._reopened()) if skip_from is None else self._frames_from(skip_from, stamp)
        tail: list[_Decoded] = []
        for decoded in again:
            if decoded[1] == stamp:
                tail = [decoded]
            elif 0 < len(tail) < _MAX_HELD_FRAMES:
                tail.append(decoded)
        yield from ((index + step, stamp, frame) for step, (_, stamp, frame) in enumerate(tail) if step)


def _has_length(container: InputContainer, stream: av.VideoStream) -> bool:
    # MP4 that is sent in fragments states the duration of those that have come so far.
    growing = "mp4" in container.format.name and not stream.frames and (container.size or 0) <= 0
    return bool(container.duration) and not growing


def _main_stream(container: InputContainer) -> av.VideoStream:
    """The largest video stream: the others are previews, and cover art is no video."""
    streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not streams:
        raise Unreadable("it has no video stream")
    if not (streams := [stream for stream in streams if stream.codec_context is not None]):
        raise Unreadable("FFmpeg has no decoder for its video")
    return max(streams, key=lambda stream: stream.codec_context.width * stream.codec_context.height)
