"""summary.json: the clip, and a row for each track."""

from collections import Counter
from dataclasses import asdict, dataclass, fields
from typing import Any

from dotsrs.frames import Frame

NAME = "summary.json"
TIME_DIGITS = 6
CONFIDENCE_DIGITS = 4

Summary = dict[str, Any]


@dataclass(slots=True)
class _Track:
    id: int
    first_frame: int
    last_frame: int
    first_time: float
    last_time: float
    frames: int = 0
    label: str | None = None
    confidence: float | None = None


TRACK_COLUMNS = tuple(column.name for column in fields(_Track))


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
            track = self._tracks.setdefault(id_, _Track(id_, frame.index, frame.index, time, time))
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
            "tracks": [asdict(track) for _, track in sorted(self._tracks.items())],
        }


def label_counts(summary: Summary) -> str:
    """How many tracks have each label, as in "car 2, person 1"."""
    counts = Counter(track["label"] for track in summary["tracks"] if track["label"] is not None)
    return ", ".join(f"{label} {count}" for label, count in counts.most_common())
