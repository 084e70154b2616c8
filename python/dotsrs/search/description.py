"""All that is kept of a clip: its views, and what they were made from."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from dotsrs.arrays import Image
from dotsrs.errors import DamagedVideoError, VideoError
from dotsrs.origin import digest, is_live, origin_of
from dotsrs.search.foreground import FILTERS, Filter, Region, check_filter, whole
from dotsrs.search.keyframes import keyframes
from dotsrs.search.views import View, view_of
from dotsrs.storage import FilePath
from dotsrs.video import Picture, source_name
from dotsrs.video.sources import folder, still


@dataclass(frozen=True, eq=False)
class Description:
    """A clip or an image, as views.

    Attributes:
        path: absolute; empty for an array.
        given: the path as it was spelled when the clip was indexed.
        stamp: changes whenever the file does.
        whole: whether the pictures were used from edge to edge, for want of a foreground.
        damage: why the clip could be read only in part.
    """

    path: str
    stamp: str
    filter: Filter
    whole: bool
    views: tuple[View, ...] = field(repr=False)
    label: str | None = None
    damage: str | None = None
    given: str = ""

    @property
    def name(self) -> str:
        """The path as it was given if, from the current folder, that leads to the clip; else the absolute one."""
        return self.given if self.given and _in_real_folder(self.given) == self.path else self.path

    def having(self, **values: Any) -> Self:
        """A changed copy; or itself if nothing changes, which tells a save or a search that it has nothing to redo."""
        return self if values.items() <= vars(self).items() else replace(self, **values)

    def is_current(self) -> bool:
        """Whether the file is still what it was."""
        try:
            return stamp_of(self.path) == self.stamp
        except VideoError:
            return False


def describe(clip: FilePath | Image, filter: Filter = "motion") -> Description:
    """The views of a clip's objects. An image, or a clip in which nothing moves, is used whole."""
    check_filter(filter)
    if isinstance(clip, np.ndarray):
        views, _ = _views([Region.all_of(Picture.from_array(clip))])
        return Description("", "", filter, True, _with_patches(views))
    stamp, path = stamp_of(clip), absolute(clip)
    used_whole = filter == "none" or (still.accepts(path) and not folder.accepts(path))
    views, damage = _views(whole(clip) if used_whole else FILTERS[filter](clip))
    if not views and not used_whole:
        used_whole = True
        views, damage = _views(whole(clip))
    return Description(path, stamp, filter, used_whole, _with_patches(views), damage=damage, given=source_name(clip))


def absolute(clip: FilePath) -> str:
    """The name under which an index knows a clip. A link keeps its own."""
    return _in_real_folder(source_name(clip))


def _in_real_folder(name: str) -> str:
    path = Path(name).absolute()
    return os.fspath(path.parent.resolve() / path.name if path.name != ".." else path.resolve())


def stamp_of(clip: FilePath) -> str:
    if is_live(clip):
        raise VideoError(
            f"{source_name(clip)}: a stream or a camera cannot be indexed or searched for; record it first"
        )
    origin = origin_of(clip)
    return digest(origin.content, origin.written)


def _views(regions: Iterable[Region]) -> tuple[list[View], str | None]:
    views: list[View] = []
    try:
        views.extend(map(view_of, keyframes(regions)))
    except DamagedVideoError as error:
        return views, str(error)
    return views, None


def _with_patches(views: list[View]) -> tuple[View, ...]:
    return tuple(view for view in views if len(view.foreground))
