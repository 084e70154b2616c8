"""Drawing a frame's result on its picture."""

from math import sqrt

import cv2
import numpy as np
from numpy.typing import NDArray

from dotsrs.arrays import Doubles, Floats, Image, Size
from dotsrs.export.writer import picture_of
from dotsrs.frames import Frame

TRAIL_SECONDS = 2.0
TINT = 0.4
"""The share of an object's colour in its mask's pixels."""
PIXELS_PER_STROKE = 300
"""Lines and letters grow with the picture: a line is a pixel thick for so many of its side."""

Color = tuple[int, int, int]

_COLORS: tuple[Color, ...] = (
    (40, 190, 255), (255, 190, 60), (170, 110, 255), (110, 230, 90), (255, 140, 190),
    (70, 130, 255), (215, 230, 60), (70, 240, 220), (245, 130, 255), (255, 170, 140),
)  # fmt: skip
_BACKGROUND_COLORS: tuple[Color, ...] = ((235, 235, 235), (225, 200, 170), (175, 205, 215))
_INK = (20, 20, 20)
_BOLD = 600
_SUBPIXEL_BITS = 4
_FAR = 1e5  # pixels; keeps a trail that has left the picture within OpenCV's integers


def color_of(id_: int) -> Color:
    """An object's colour, BGR."""
    return _COLORS[(id_ - 1) % len(_COLORS)]


class Painter:
    """Draws a clip's frames in order, at `size`. It remembers the trails."""

    def __init__(self, size: Size) -> None:
        self._size = size
        self._stroke = max(1, round(sqrt(size[0] * size[1]) / PIXELS_PER_STROKE))
        self._font = cv2.FontFace("sans")
        self._trails: dict[int, Doubles] = {}  # rows of x, y, time

    def paint(self, frame: Frame) -> Image:
        """The frame's picture, BGR, with its masks, compositions, trails, boxes, ids and labels."""
        image, objects = picture_of(frame).bgr(self._size), frame.objects
        scale = np.divide(self._size, frame.size)
        boxes = np.rint(objects.boxes * np.tile(scale, 2)).astype(int).tolist()
        self._follow(frame)
        if frame.mask is not None:
            self._tint(image, frame, frame.mask)
        self._dot(image, frame, scale)
        for row, (id_, box) in enumerate(zip(objects.ids.tolist(), boxes, strict=True)):
            trail = _subpixels(self._trails[id_][:, :2] * scale)
            cv2.polylines(image, [trail], False, color_of(id_), self._stroke, cv2.LINE_AA, _SUBPIXEL_BITS)
            label = None if objects.labels is None else objects.labels[row]
            self._frame(image, box, str(id_) if label is None else f"{id_} {label}", color_of(id_))
        return image

    def _follow(self, frame: Frame) -> None:
        """Move the trails with the background, so that they stay on the ground, and extend them."""
        trails, self._trails = {} if frame.starts_shot else self._trails, {}
        for id_, trail in trails.items():
            if len(recent := trail[trail[:, 2] > frame.time - TRAIL_SECONDS]):
                recent[:, :2] = cv2.perspectiveTransform(recent[None, :, :2], frame.camera)[0]
                self._trails[id_] = recent
        for id_, center in zip(frame.objects.ids.tolist(), frame.objects.centers.tolist(), strict=True):
            self._trails[id_] = np.vstack([self._trails.get(id_, np.empty((0, 3))), [*center, frame.time]])

    def _tint(self, image: Image, frame: Frame, mask: Image) -> None:
        assert frame.objects.mask_values is not None
        if frame.size != self._size:
            mask = np.asarray(cv2.resize(mask, self._size, interpolation=cv2.INTER_NEAREST))
        for id_, value in zip(frame.objects.ids.tolist(), frame.objects.mask_values.tolist(), strict=True):
            inside = (mask == value).view(np.uint8)
            x, y, width, height = cv2.boundingRect(inside)
            if width:
                window = np.s_[y : y + height, x : x + width]
                blend = np.column_stack([(1 - TINT) * np.eye(3), TINT * np.array(color_of(id_))])
                cv2.copyTo(cv2.transform(image[window], blend), inside[window], image[window])
                outlines, _ = cv2.findContours(inside[window], cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(x, y))
                cv2.polylines(image, outlines, True, color_of(id_), max(1, self._stroke // 2), cv2.LINE_AA)

    def _dot(self, image: Image, frame: Frame, scale: Doubles) -> None:
        dots, segments = frame.compositions, frame.segments
        for id_, background in zip(segments.ids.tolist(), segments.background.tolist(), strict=True):
            places = np.rint(dots.positions[dots.segments == id_] * scale).astype(np.int32)
            colors = _BACKGROUND_COLORS if background else _COLORS[::-1]
            # Lines of no length have round ends, and one call draws them all.
            lines = list(np.stack([places, places], axis=1))
            cv2.polylines(image, lines, False, colors[id_ % len(colors)], self._stroke + (0 if background else 2))

    def _frame(self, image: Image, box: list[int], text: str, color: Color) -> None:
        x0, y0, x1, y1 = box
        cv2.rectangle(image, (x0, y0), (x1 - 1, y1 - 1), color, self._stroke)
        text, letters, margin = text.encode(errors="replace").decode(), 8 + 4 * self._stroke, 1 + self._stroke
        width = cv2.getTextSize((0, 0), text, (0, 0), self._font, letters, _BOLD)[2] + 2 * margin
        height = letters + margin
        left, top = max(0, min(x0, self._size[0] - width)), max(0, y0 - height)
        cv2.rectangle(image, (left, top), (left + width, top + height), color, cv2.FILLED)
        cv2.putText(image, text, (left + margin, top + height - margin - 1), _INK, self._font, letters, _BOLD)


def _subpixels(places: Floats | Doubles) -> NDArray[np.int32]:
    return np.asarray(np.clip(np.nan_to_num(places), -_FAR, _FAR) * 2**_SUBPIXEL_BITS, np.int32)
