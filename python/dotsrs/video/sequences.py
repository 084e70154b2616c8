"""Telling the frames of a clip from a collection of photos, where a folder could be either."""

import re
from pathlib import Path

import cv2
import numpy as np

from dotsrs.errors import VideoError
from dotsrs.video.reader import read

LEAST_FRAMES = 10
LEAST_LIKENESS = 0.8
"""The median correlation of neighbouring images, shrunk, from which they are frames."""

_PAIRS = 5
_SHRUNK = (32, 32)


def are_frames(images: list[Path]) -> bool:
    """Whether images, in their order, are named alike but for numbers, and each looks much like the one before."""
    if len(images) < LEAST_FRAMES or len({re.sub(r"\d+", "0", image.name) for image in images}) > 1:
        return False
    firsts = np.linspace(0, len(images) - 2, _PAIRS, dtype=int)
    return bool(np.median([_likeness(images[first], images[first + 1]) for first in firsts]) >= LEAST_LIKENESS)


def _likeness(first: Path, second: Path) -> float:
    try:
        with read(first) as one, read(second) as other:
            if one.size != other.size:
                return 0.0
            return float(
                cv2.matchTemplate(next(one).gray(_SHRUNK), next(other).gray(_SHRUNK), cv2.TM_CCOEFF_NORMED).max()
            )
    except VideoError:  # whoever reads the image reports it
        return 0.0
