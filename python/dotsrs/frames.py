"""What the tracker says of one frame. Positions are pixels of the picture as a player shows it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from dotsrs.arrays import Bools, Doubles, Floats, Image, Ints, Size
from dotsrs.video import Picture

if TYPE_CHECKING:
    import supervision


@dataclass(frozen=True, eq=False)
class _Columns:
    """A table with an array per column. A slice, a list of rows or a boolean mask picks rows."""

    ids: Ints

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: int | slice | list[int] | Ints | Bools) -> Self:
        rows = [int(rows)] if isinstance(rows, int | np.integer) else rows
        columns = {column.name: getattr(self, column.name) for column in fields(self)}
        return type(self)(**{name: values[rows] for name, values in columns.items() if values is not None})


@dataclass(frozen=True, eq=False)
class Objects(_Columns):
    """The moving things in a frame.

    Attributes:
        ids: (n,) from 1 up, never reused within a clip.
        boxes: (n, 4) x0, y0, x1, y1; x1 and y1 are exclusive.
        centers: (n, 2) x, y.
        mask_values: (n,) each object's value in `Frame.mask`; it is the id as long as ids fit a byte.
        labels: (n,) names, once a recognizer has given them.
        confidences: (n,) the probability of each label.
    """

    boxes: Floats
    centers: Floats
    mask_values: NDArray[np.uint8] | None = None
    labels: NDArray[np.object_] | None = None
    confidences: Floats | None = None

    def to_supervision(self, mask: Image | None = None, classes: Sequence[str] = ()) -> "supervision.Detections":
        """The objects for supervision's annotators, zones and line counters.

        Args:
            mask: the frame's `mask`, to give each detection its own.
            classes: a recognizer's `classes_`. A label's place in them is its `class_id`, which is otherwise 0.
        """
        import supervision

        labels = [None] * len(self) if self.labels is None else self.labels.tolist()
        names = ["object" if label is None else str(label) for label in labels]
        class_ids = {str(name): place for place, name in enumerate(classes)}
        return supervision.Detections(
            xyxy=self.boxes.copy(),
            mask=None if mask is None or self.mask_values is None else mask == self.mask_values[:, None, None],
            confidence=np.ones(len(self), np.float32) if self.confidences is None else self.confidences.copy(),
            class_id=np.array([class_ids.get(name, 0) for name in names], int),
            tracker_id=self.ids.copy(),
            data={"class_name": np.array(names, str)},
        )


@dataclass(frozen=True, eq=False)
class Dots(_Columns):
    """The tracked points of a frame, or its compositions.

    Attributes:
        ids: (n,) the same for as long as a dot is followed.
        positions: (n, 2) x, y in this frame.
        flows: (n, 2) the step from the previous frame to this one; for compositions, smoothed as in (4).
        segments: (n,) the id of each dot's segment.
        objects: (n,) the id of the object that each dot lies on, or 0.
    """

    positions: Floats
    flows: Floats
    segments: Ints
    objects: Ints


@dataclass(frozen=True, eq=False)
class Segments(_Columns):
    """The groups of compositions that move alike.

    Attributes:
        ids: (n,) the same from frame to frame.
        motions: (n, 3, 3) the similarity (6) from the previous frame to this one.
        centers: (n, 2) as in (9).
        background: (n,) whether a segment belongs to the background; parallax can split it into several.
    """

    motions: Doubles
    centers: Floats
    background: Bools


@dataclass(frozen=True, eq=False)
class Frame:
    """One frame's result.

    Attributes:
        index: the frame's place in the video, from 0.
        time: seconds since the video's first frame.
        size: the picture's width and height.
        camera: (3, 3) the map of the background from the previous frame to this one.
        starts_shot: true for the first frame and after a cut. No id crosses a cut, and `camera` is the identity.
        mask: (height, width) 0 for background, else one of `objects.mask_values`; with `masks=True`.
        picture: the decoded frame; with `pictures=True`.
    """

    index: int
    time: float
    size: Size
    camera: Doubles
    starts_shot: bool
    objects: Objects
    points: Dots = field(repr=False)
    compositions: Dots = field(repr=False)
    segments: Segments = field(repr=False)
    mask: Image | None = field(default=None, repr=False)
    picture: Picture | None = field(default=None, repr=False)
