"""Whether a file ends before its header says it does. A demuxer takes a cut for the end, and says nothing."""

import av
from av.container import InputContainer
from av.stream import Stream

_SLACK_FRAMES = 2.5  # headers round, and the last frame's length is often unknown
_TRANSPORT_PACKET_BYTES = (188, 192, 204)


class Ending:
    """Follows the packets of all streams, since a header's duration is that of the longest."""

    def __init__(self, container: InputContainer, video: av.VideoStream, rate: float) -> None:
        self._container, self._video = container, video
        self._reached = 0.0
        self._longest_step = 1 / rate

    def note(self, packet: av.Packet[Stream]) -> None:
        stamp = packet.dts if packet.pts is None else packet.pts
        if stamp is not None:
            end = (stamp + (packet.duration or 0)) * float(packet.time_base)
            if not packet.duration:
                self._longest_step = max(self._longest_step, end - self._reached)
            elif isinstance(packet.stream, av.AudioStream):  # an encoder's lead-in counts towards the duration
                self._longest_step = max(self._longest_step, packet.duration * float(packet.time_base))
            self._reached = max(self._reached, end)

    def is_early(self) -> bool:
        container, video = self._container, self._video
        kinds = container.format.name.split(",")
        if "mp4" in kinds:  # an edit list can make the duration anything, but the index is exact
            last = video.index_entries[-1:]
            return bool(last) and 0 < (container.size or 0) < last[0].pos + last[0].size
        if "mpegts" in kinds:  # it has no header, but its packets are all of one size
            size = container.size or 0
            return size > 0 and all(size % unit for unit in _TRANSPORT_PACKET_BYTES)
        if "avi" in kinds:  # FFmpeg scales the duration down to what is left of the file
            promised = video.frames * float(video.time_base)
        elif container.duration and container.duration_estimation_method == "stream":
            promised = container.duration / av.time_base
        else:
            return False
        return self._reached < promised - _SLACK_FRAMES * self._longest_step
