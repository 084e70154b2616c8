"""tracks.jsonl: a line for each frame."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dotsrs.arrays import Doubles, Floats
from dotsrs.errors import StoredFileError
from dotsrs.export.summary import CONFIDENCE_DIGITS, TIME_DIGITS
from dotsrs.export.writer import Writer
from dotsrs.frames import Frame, Objects
from dotsrs.storage import FilePath

if TYPE_CHECKING:
    import pandas

PIXEL_DIGITS = 2
CAMERA_DIGITS = 10  # the perspective terms are millionths

_COLUMNS = {"frame": int, "time": float, "id": int} | dict.fromkeys(["x0", "y0", "x1", "y1", "x", "y"], float)
_OPTIONAL = ("mask_value", "label", "confidence")


class Tracks(Writer):
    NAME = "tracks.jsonl"

    def begin(self) -> None:
        self._file = self.open_text()

    def write(self, frame: Frame) -> None:
        line = {
            "frame": frame.index,
            "time": round(frame.time, TIME_DIGITS),
            "camera": rounded(frame.camera, CAMERA_DIGITS),
            "objects": object_rows(frame.objects),
        }
        self._file.write(json.dumps(line) + "\n")


def object_rows(objects: Objects) -> list[dict[str, Any]]:
    """A frame's objects as JSON values."""
    columns = {"id": objects.ids.tolist(), "box": rounded(objects.boxes), "center": rounded(objects.centers)}
    if objects.mask_values is not None:
        columns["mask_value"] = objects.mask_values.tolist()
    if objects.labels is not None and objects.confidences is not None:
        columns["label"] = [None if label is None else str(label) for label in objects.labels]
        confidences = zip(objects.labels, rounded(objects.confidences, CONFIDENCE_DIGITS), strict=True)
        columns["confidence"] = [None if label is None else confidence for label, confidence in confidences]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def rounded(values: Floats | Doubles, digits: int = PIXEL_DIGITS) -> Any:
    return values.astype(float).round(digits).tolist()


def read_tracks(path: FilePath) -> "pandas.DataFrame":
    """A clip's result as a pandas table with a row for each object in each frame.

    The columns are frame, time, id, the box x0, y0, x1, y1 and the centre x, y; then mask_value, label and confidence
    where the result has them.

    Args:
        path: the clip's folder, or its tracks.jsonl.
    """
    import pandas

    file = Path(path, Tracks.NAME) if Path(path).is_dir() else Path(path)
    try:
        with file.open(encoding="utf-8") as lines:
            # A live source's last line may be still on its way.
            frames = (json.loads(line) for line in lines if line.endswith(("\n", "]}")))
            rows = [
                (frame["frame"], frame["time"], row["id"], *row["box"], *row["center"], *map(row.get, _OPTIONAL))
                for frame in frames
                for row in frame["objects"]
            ]
        table = pandas.DataFrame(rows, columns=[*_COLUMNS, *_OPTIONAL]).astype(_COLUMNS)
    except OSError as error:
        raise StoredFileError(f"{file}: cannot be read: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise StoredFileError(f"{file}: it is damaged, or not the tracks of a clip") from error
    return table.drop(columns=[column for column in _OPTIONAL if table[column].isna().all()])
