"""summary.json: the clip, and a row for each track."""

from dataclasses import dataclass
from typing import Any

from dotsrs.frames import Frame

NAME = "summary.json"
TIME_DIGITS = 6
CONFIDENCE_DIGITS = 4
TRACK_COLUMNS = ("id", "first_frame", "last_frame", "first_time", "last_time", "frames", "label", "confidence")

Summary = dict[str, Any]


@dataclass(slots=True)
class _Track:
    first_frame: int
    first_time: float
    last_frame: int = 0
    last_time: float = 0.0
    frames: int = 0
    label: str | None = None
    confidence: float | None = None


class Tally:
    """Gathers the summary from the frames."""

    def __init__(self) -> None:
        self._frames = 0
        self._times: tuple[float, float] = (0.0, 0.0)
        self._tracks: dict[int, _Track] = {}

    def add(self, frame: Frame) -> None:
        time, objects = round(frame.time, TIME_DIGITS), frame.objects
        self._times = (self._times[0] if self._frames else time, time)
        self._frames += 1
        for row, id_ in enumerate(objects.ids.tolist()):
            track = self._tracks.setdefault(id_, _Track(frame.index, time))
            track.last_frame, track.last_time = frame.index, time
            track.frames += 1
            if objects.labels is not None and objects.confidences is not None and objects.labels[row] is not None:
                track.label = str(objects.labels[row])
                track.confidence = round(float(objects.confidences[row]), CONFIDENCE_DIGITS)

    def summary(self) -> Summary:
        return {
            "frames": self._frames,
            "first_time": self._times[0],
            "last_time": self._times[1],
            "tracks": [
                {"id": id_} | {column: getattr(track, column) for column in TRACK_COLUMNS[1:]}
                for id_, track in sorted(self._tracks.items())
            ],
        }
