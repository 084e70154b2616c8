"""masks/00000.png: an indexed picture for each frame, as in DAVIS."""

import numpy as np

from dotsrs import _native
from dotsrs.export.writer import Writer
from dotsrs.frames import Frame

# The palette of PASCAL VOC and DAVIS deals a value's bits out to red, green and blue in turn, brightest first.
_BITS = np.arange(256)[:, None] >> np.arange(9) & 1
PALETTE = (np.array([128, 64, 32]) @ _BITS.reshape(256, 3, 3)).astype(np.uint8).tobytes()


class Masks(Writer):
    NAME = "masks"

    def begin(self) -> None:
        self.path.mkdir()

    def write(self, frame: Frame) -> None:
        assert frame.mask is not None
        (self.path / f"{frame.index:05}.png").write_bytes(_native.indexed_png(frame.mask, PALETTE))
