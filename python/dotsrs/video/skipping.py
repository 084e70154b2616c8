"""Reaching a late start without decoding. Packets are counted on the way, which a seek could not do."""

from collections.abc import Iterator

import av

VideoPacket = av.Packet[av.VideoStream]

# Codecs in which a packet of progressive video is one frame, or whose every frame stands alone.
_COUNTABLE = {"h264", "hevc", "vp9", "av1", "mpeg2video"}
_MAX_HELD_BYTES = 64 << 20


def can_skip(stream: av.VideoStream, first: av.VideoFrame) -> bool:
    codec = stream.codec_context.codec
    return codec.intra_only or (codec.canonical_name in _COUNTABLE and not first.interlaced_frame)


def skip(packets: Iterator[VideoPacket], first: int, start: float) -> tuple[int, list[VideoPacket]]:
    """Take packets up to the stamp `start`, or until the clock misbehaves.

    Returns how many frames from the stamp `first` on were dropped, and the packets that are still to be decoded. These
    go back two key frames, because the frames just after a key frame may lean on those before it.
    """
    dropped, held_bytes, last_dts = 0, 0, None
    older: list[VideoPacket] = []
    newer: list[VideoPacket] = []
    for packet in packets:
        backwards = packet.dts is not None and last_dts is not None and packet.dts <= last_dts
        if packet.pts is None or packet.pts > start or backwards or held_bytes > _MAX_HELD_BYTES:
            return dropped, [*older, *newer, packet]
        if packet.is_keyframe:
            dropped += shown(older, first, start)
            older, newer, held_bytes = newer, [], 0
        newer.append(packet)
        held_bytes, last_dts = held_bytes + packet.size, packet.dts
    return dropped, older + newer


def shown(packets: list[VideoPacket], first: int, stop: float) -> int:
    """How many of the packets are frames with a stamp from `first` up to `stop`."""
    return sum(packet.pts is not None and first <= packet.pts < stop and not packet.is_discard for packet in packets)
