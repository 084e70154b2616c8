"""A video file."""

import os
import stat
from functools import partial
from pathlib import Path

import av
from av.container import InputContainer

from dotsrs.video.decoding import decode
from dotsrs.video.feed import Feed, Source, Unreadable
from dotsrs.video.span import Span

CAN_STALL = False

# What counts as a video when a folder is searched. A file that is named outright is read whatever it is called.
SUFFIXES = frozenset({
    ".264", ".265", ".3g2", ".3gp", ".asf", ".avi", ".dav", ".divx", ".dv", ".f4v", ".flv", ".gif", ".h264", ".h265",
    ".hevc", ".ivf", ".m2t", ".m2ts", ".m2v", ".m4v", ".mj2", ".mjpeg", ".mjpg", ".mkv", ".mod", ".mov", ".mp4",
    ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogv", ".qt", ".rm", ".rmvb", ".tod", ".ts", ".vob", ".webm", ".wmv",
    ".wtv", ".y4m",
})  # fmt: skip

# Formats whose content names other files or addresses, and those that draw any text as a picture.
_INDIRECT = {"avisynth", "concat", "dash", "hls", "imf", "mlv", "rtp", "rtsp", "sap", "sdp", "vapoursynth", "vobsub"}
_TEXT_ART = {"adf", "bin", "idf", "tty", "xbin"}
_THIS_FILE_ONLY = {
    "protocol_whitelist": "file",
    "format_whitelist": ",".join(sorted(av.formats_available - _INDIRECT - _TEXT_ART)),
    "pattern_type": "none",
}


def accepts(source: Source) -> bool:
    return True


def name(source: Source) -> str:
    return str(source) if isinstance(source, int) else os.fspath(source)


def open_feed(source: Source, span: Span) -> Feed:
    return decode(partial(open_container, Path(name(source))), span.start)


def open_container(path: Path, options: dict[str, str]) -> InputContainer:
    """Open this file, and never another that it points to."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is not a regular file")
        if not status.st_size:
            raise Unreadable("the file is empty")
        return av.open(path, options=_THIS_FILE_ONLY | options)
    except FileNotFoundError:
        raise Unreadable("no such file or folder") from None
    except OSError as error:
        raise Unreadable(error.strerror) from None
    except av.ArgumentError:
        raise Unreadable("it is not a video (playlists are not followed)") from None
    except (av.FFmpegError, ValueError):
        raise Unreadable("it is not a video, or its header or index is damaged or missing") from None
