"""From pictures to frames with objects."""

from dotsrs.tracking.live import Tracker
from dotsrs.tracking.video import Tracking, track

__all__ = ["Tracker", "Tracking", "track"]
