"""`Tracker`: one image in, its frame out."""

from math import isfinite

from dotsrs.arrays import Image
from dotsrs.errors import ArgumentError
from dotsrs.frames import Frame
from dotsrs.tracking.motion import MotionMeter, Shrunk, check_segments
from dotsrs.tracking.objects import FrameMaker
from dotsrs.video import Picture


class Tracker:
    """Follows the moving things in images that come one by one. It sees no future frames.

    An object is therefore reported a few frames after it starts to move, and not while it is hidden.
    `dotsrs.track` looks ahead, and is the better choice for a file.

    Args:
        rate: images a second.
        masks: whether frames have a `mask`.
        segments: the number of segments, the background's included; chosen in each frame if not given.
    """

    def __init__(self, *, rate: float = 25.0, masks: bool = False, segments: int | None = None) -> None:
        if not (isfinite(rate) and rate > 0):
            raise ArgumentError(f"rate must be a positive number of frames a second, not {rate!r}")
        check_segments(segments)
        self.rate, self.masks, self.segments = rate, masks, segments
        self._halves: tuple[MotionMeter, FrameMaker] | None = None
        self._count = 0

    def update(self, image: Image) -> Frame:
        """Take the next image, a uint8 array, gray or BGR, of the first one's size."""
        picture = Picture.from_array(image, self._count, self._count / self.rate)
        size, segments = picture.size, self.segments
        meter, maker = self._halves = self._halves or (
            MotionMeter(size, segments),
            FrameMaker(size, self.rate, look_ahead=False, segments=segments, masks=self.masks, pictures=False),
        )
        if size != maker.size:
            raise ArgumentError(f"the image's width and height are {size}; the first's were {maker.size}")
        self._count += 1
        (frame,) = maker.push(meter.measure(Shrunk.of(picture)))
        return frame
