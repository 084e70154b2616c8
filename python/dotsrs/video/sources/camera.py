"""A camera, by its number or its device file. OpenCV numbers cameras on every system, which FFmpeg does not."""

import os
import re
import sys
import time
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from dotsrs.video.clock import Clock
from dotsrs.video.feed import ASSUMED_RATE, Feed, Pictures, Source, Unreadable
from dotsrs.video.picture import Picture
from dotsrs.video.sources import file
from dotsrs.video.span import Span

CAN_STALL = True

_DEVICE = re.compile(r"/dev/(video\d+|v4l/.+)")
_NUMBER = re.compile(r"[0-9]{1,3}")


def accepts(source: Source) -> bool:
    if isinstance(source, str) and _NUMBER.fullmatch(source):
        return not os.path.lexists(source)  # a folder of frames may well be called "0"
    return isinstance(source, int) or _DEVICE.fullmatch(file.name(source)) is not None


def name(source: Source) -> str:
    text = file.name(source)
    return text if _DEVICE.fullmatch(text) else f"camera {text}"


def open_feed(source: Source, span: Span) -> Feed:
    capture = _capture(file.name(source))
    if not capture.isOpened():
        raise Unreadable("the camera is missing, in use or not permitted")
    rate = capture.get(cv2.CAP_PROP_FPS)
    rate = rate if rate > 0 else ASSUMED_RATE
    return Feed(_pictures(capture, rate), rate, live=True)


def _capture(device: str) -> cv2.VideoCapture:
    if sys.platform != "linux":
        return cv2.VideoCapture(int(device)) if _NUMBER.fullmatch(device) else cv2.VideoCapture()
    path = device if _DEVICE.fullmatch(device) else f"/dev/video{device}"
    # OpenCV prints warnings of its own for a device that is not there.
    return cv2.VideoCapture(path, cv2.CAP_V4L2) if Path(path).exists() else cv2.VideoCapture()


def _pictures(capture: cv2.VideoCapture, rate: float) -> Pictures:
    clock, size = Clock(rate), None
    try:
        for index in count():
            delivered, image = capture.read()
            if not delivered:
                raise Unreadable("the camera gives no more pictures" if index else "the camera gives no pictures")
            picture = Picture.from_array(np.asarray(image), index, clock.time(time.monotonic()))
            size = picture.size = size or picture.size
            yield picture
    finally:
        capture.release()
