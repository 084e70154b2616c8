"""The one reader that every command shares."""

from dotsrs.video.clips import Clip, find_clips
from dotsrs.video.feed import Source
from dotsrs.video.picture import Picture
from dotsrs.video.reader import Video, read
from dotsrs.video.sources import pinned, source_name
from dotsrs.video.span import Time, seconds

__all__ = ["Clip", "Picture", "Source", "Time", "Video", "find_clips", "pinned", "read", "seconds", "source_name"]
