"""Filling a template. Every value is escaped, and the page may load nothing but local video."""

import base64
import os
from pathlib import Path

from dotsrs import __version__
from dotsrs.arrays import Image
from dotsrs.errors import ArgumentError
from dotsrs.export.thumbnails import jpeg
from dotsrs.storage import FilePath, check_writable, replacing


def check_page_path(path: FilePath) -> None:
    """Call it before the work. The name must be a page's, as `--report *.mp4` would else overwrite a video."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise ArgumentError(f"{os.fspath(path)}: the name of a report must end in .html")
    check_writable(path)


def write_page(path: FilePath, template: str, *, title: str, **values: object) -> None:
    """Write `templates/<template>`, atomically. Templates have the filter `clock`."""
    import jinja2  # slow to import, and most runs write no page

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dotsrs.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["clock"] = clock
    page = environment.get_template(template)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(page.generate(title=title, version=__version__, **values))


def thumbnail(image: Image, side: int = 160) -> str:
    """A gray or BGR image as the `src` of an `img`, shrunk until neither side is longer than `side` pixels."""
    return inline(jpeg(image, side))


def inline(jpeg_file: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg_file).decode()}"


def clock(seconds: float) -> str:
    """A time as a player shows it: 1:05.2 or 2:01:05.2."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"
