"""A stream, or a file on a server, by its URL."""

import re

import av
from av.container import InputContainer

from dotsrs.video import limits
from dotsrs.video.decoding import decode
from dotsrs.video.feed import Feed, Source, Unreadable
from dotsrs.video.sources import file
from dotsrs.video.span import Span

CAN_STALL = True

_SCHEMES = ("http", "https", "rtmp", "rtmps", "rtp", "rtsp", "rtsps", "srt", "tcp", "udp")
# A URL that has been through pathlib has lost a slash.
_URL = re.compile(rf"\s*([a-z][a-z0-9+]+(?=://)|{'|'.join(_SCHEMES)})://?(.*)", re.IGNORECASE | re.DOTALL)
_OPTIONS = {
    "protocol_whitelist": ",".join([*_SCHEMES, "tls", "crypto", "httpproxy"]),  # a server cannot point at local files
    "rtsp_flags": "prefer_tcp",  # UDP loses parts of pictures
    "analyzeduration": "1000000",  # microseconds; FFmpeg's own five seconds would delay the first picture
}


def accepts(source: Source) -> bool:
    return _URL.match(file.name(source)) is not None


def name(source: Source) -> str:
    """Without the user, the password, the parameters, and the path of RTMP, which is a key."""
    scheme, rest = _split(source)
    login, _, place = rest.rpartition("@")  # as typed, a password may hold any character
    if re.search(r"/.*=|[?]", login):  # the @ may as well lie in a token
        return f"{scheme}://..."
    place = re.split(r"[?#;&=\s]", place)[0]
    return f"{scheme}://{place.partition('/')[0] if scheme.startswith('rtmp') else place}"


def open_feed(source: Source, span: Span) -> Feed:
    scheme, rest = _split(source)
    if scheme not in _SCHEMES:
        raise Unreadable(f"a URL must start with one of {', '.join(_SCHEMES)}")

    def open_container(options: dict[str, str]) -> InputContainer:
        try:
            return av.open(f"{scheme}://{rest}", options=_OPTIONS | options, timeout=limits.STALL_SECONDS)
        except av.ExitError:
            raise Unreadable(limits.stalled()) from None

    return decode(open_container, remote=True)


def _split(source: Source) -> tuple[str, str]:
    scheme, _, rest = file.name(source).strip().partition(":")
    return scheme.lower(), rest.lstrip("/")
