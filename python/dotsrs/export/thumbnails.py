"""thumbnails/<id>.jpg: each object where it is large, whole and by itself."""

import cv2

from dotsrs.arrays import Image
from dotsrs.export.writer import Writer, picture_of
from dotsrs.frames import Frame

SIDE = 128
"""Pixels."""
JPEG_QUALITY = 80
MARGIN = 0.1
"""The share of the box's longer side that is shown round it."""
BETTER = 1.25
"""A view replaces an earlier one if it is worth so many times as much."""
ADAPTING = 0.1
"""How far an object's usual area moves towards its present one in each frame."""
CUT_OFF = 0.3
"""What a box's area counts for when it touches the picture's edge."""


class Thumbnails(Writer):
    NAME = "thumbnails"
    NEEDS_PICTURES = True

    def begin(self) -> None:
        self.path.mkdir()
        self._best: dict[int, float] = {}
        self._usual_areas: dict[int, float] = {}

    def write(self, frame: Frame) -> None:
        image, (width, height) = None, frame.size
        for id_, (x0, y0, x1, y1) in zip(frame.objects.ids.tolist(), frame.objects.boxes.tolist(), strict=True):
            area = max((x1 - x0) * (y1 - y0), 1)
            usual = self._usual_areas.get(id_, area / 2)
            usual = self._usual_areas[id_] = usual + ADAPTING * (area - usual)
            # A box that is suddenly larger than usual has taken in a neighbour.
            worth = min(area, usual**2 / area)
            if min(x0, y0, width - x1, height - y1) <= 1:
                worth *= CUT_OFF
            if worth > BETTER * self._best.get(id_, -1):
                self._best[id_] = worth
                image = picture_of(frame).bgr() if image is None else image
                margin = MARGIN * max(x1 - x0, y1 - y0)
                crop = image[_span(y0 - margin, y1 + margin, height), _span(x0 - margin, x1 + margin, width)]
                (self.path / f"{id_}.jpg").write_bytes(jpeg(crop, SIDE))


def jpeg(image: Image, side: int) -> bytes:
    """A gray or BGR image as a file's content, shrunk until neither side is longer than `side` pixels."""
    height, width = image.shape[:2]
    scale = min(1.0, side / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def _span(start: float, stop: float, length: int) -> slice:
    first = min(max(0, round(start)), length - 1)
    return slice(first, max(first + 1, round(stop)))
