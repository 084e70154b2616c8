"""What the reader refuses."""

from dotsrs.arrays import Size

MAX_SIDE = 16_384  # pixels
MAX_PIXELS = 70_000_000  # twice 8K video, and above a 64-megapixel photo
STALL_SECONDS = 15.0  # the longest wait for a stream's or a camera's next picture


def stalled() -> str:
    """Why a live source is given up."""
    return f"no picture came for {STALL_SECONDS:g} s"


def oversize(size: Size) -> str | None:
    """Why a picture of this size is refused, if it is."""
    width, height = size
    if max(size) <= MAX_SIDE and width * height <= MAX_PIXELS:
        return None
    return f"a picture of {width}x{height} is past the limit of {MAX_SIDE} pixels a side and {MAX_PIXELS:,} in all"
