"""coco.json: an image for each frame and an annotation for each object in it, with its mask if there is one."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from dotsrs import __version__
from dotsrs.arrays import Bools
from dotsrs.export.summary import Summary
from dotsrs.export.tracks import PIXEL_DIGITS, object_rows
from dotsrs.export.writer import Writer
from dotsrs.frames import Frame

UNLABELLED = "object"


class Coco(Writer):
    NAME = "coco.json"
    IS_FORMAT = True

    def begin(self) -> None:
        self._file = self.open_text()
        self._file.write('{"annotations": [')
        self._images = self.resources.enter_context(tempfile.TemporaryFile("w+", dir=self.path.parent))  # noqa: SIM115
        self._categories: dict[str, int] = {}
        self._frames = self._annotations = 0

    def write(self, frame: Frame) -> None:
        width, height = frame.size
        image = {"id": frame.index + 1, "file_name": f"{frame.index:05}.jpg", "width": width, "height": height}
        self._images.write(_item(image | {"frame": frame.index}, self._frames))
        self._frames += 1
        for row in object_rows(frame.objects):
            self._file.write(_item(self._annotation(frame, row), self._annotations))
            self._annotations += 1

    def finish(self, summary: Summary) -> None:
        self._file.write('\n], "images": [')
        self._images.seek(0)
        shutil.copyfileobj(self._images, self._file)
        categories = [{"id": id_, "name": name} for name, id_ in self._categories.items()]
        info = {"description": summary["source"], "version": f"dotsrs {__version__}"}
        self._file.write(f'\n], "categories": {json.dumps(categories)}, "info": {json.dumps(info)}, "licenses": []}}\n')

    def _annotation(self, frame: Frame, row: dict[str, Any]) -> dict[str, Any]:
        x0, y0, x1, y1 = row["box"]
        annotation = {
            "id": self._annotations + 1,
            "image_id": frame.index + 1,
            "category_id": self._categories.setdefault(row.get("label") or UNLABELLED, len(self._categories) + 1),
            "track_id": row["id"],
            "bbox": [x0, y0, round(x1 - x0, PIXEL_DIGITS), round(y1 - y0, PIXEL_DIGITS)],
            "area": round((x1 - x0) * (y1 - y0), PIXEL_DIGITS),
            "iscrowd": 0,
            "score": row.get("confidence") or 1.0,
        }
        if frame.mask is not None:
            runs = _runs(frame.mask == row["mask_value"])
            annotation["area"] = sum(runs[1::2])
            annotation["segmentation"] = {"size": frame.mask.shape, "counts": bytes(_packed(runs)).decode()}
        return annotation


def _item(value: object, earlier: int) -> str:
    return (",\n" if earlier else "\n") + json.dumps(value)


def _runs(inside: Bools) -> list[int]:
    """The lengths of the runs outside and inside in turn, down each column."""
    left, _, width, _ = cv2.boundingRect(inside.view(np.uint8))
    columns = inside[:, left : left + width].ravel(order="F")
    changes = np.flatnonzero(np.diff(columns, prepend=False, append=False)) + left * len(inside)
    runs: list[int] = np.diff(changes[changes < inside.size], prepend=0, append=inside.size).tolist()
    return runs


def _packed(runs: list[int]) -> Iterator[int]:
    """COCO's text for runs: from the fourth on, each less the last of its kind, in signed groups of five bits."""
    for place, run in enumerate(runs):
        rest = run - runs[place - 2] if place > 2 else run
        while not -16 <= rest < 16:
            yield ord("0") + 32 + rest % 32
            rest >>= 5
        yield ord("0") + rest % 32
