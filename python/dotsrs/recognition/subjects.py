"""Glimpses of the tracker's objects."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from dotsrs.arrays import Doubles
from dotsrs.recognition.glimpses import Glimpse
from dotsrs.recognition.stretches import STEPS, Stretch

PART_AREA = 0.15
"""A thing with less of the most prominent one's area is no part of it."""
PART_GAP = 0.5
"""Nor is one further off than this many of its longer sides."""
PART_REACH = 0.45
"""Unless both fit in a square of this many picture sides, as two waving hands do."""

_NEARNESS = 1 / (1 + (np.arange(STEPS + 1) - STEPS // 2) ** 2)


def of_object(stretch: Stretch, id_: int) -> Glimpse:
    """One of the stretch's objects, apart from the others."""
    objects = stretch.middle.frame.objects
    return Glimpse(stretch, _box(stretch, [id_]), (id_,), objects.boxes[objects.ids != id_])


def of_most_prominent(stretch: Stretch) -> Glimpse | None:
    """The object that covers the most pixels, with those that may be its limbs."""
    areas = Counter({id_: np.nansum(_sides(boxes).prod(axis=1)) for id_, boxes in stretch.boxes.items()})
    if not areas:
        return None
    (first, most), *rest = areas.most_common()
    box, ids = _box(stretch, [first]), [first]
    reach = PART_REACH * np.sqrt(np.prod(stretch.middle.frame.size))
    for id_, area in rest:
        if area >= PART_AREA * most:
            part = _box(stretch, [id_])
            gap, span = max(*part[:2] - box[2:], *box[:2] - part[2:]), max(*part[2:] - box[:2], *box[2:] - part[:2])
            if gap <= PART_GAP * _sides(box).max() or span <= reach:
                ids.append(id_)
    return Glimpse(stretch, _box(stretch, ids), tuple(ids))


def _box(stretch: Stretch, ids: Collection[int]) -> Doubles:
    """The box round these objects in the middle moment, steadied by their boxes in the others."""
    each = np.array([stretch.boxes[id_] for id_ in ids])
    boxes = np.hstack([np.fmin.reduce(each[..., :2]), np.fmax.reduce(each[..., 2:])])
    seen = ~np.isnan(boxes[:, 0])
    return np.asarray(_NEARNESS[seen] @ boxes[seen] / _NEARNESS[seen].sum())


def _sides(boxes: Doubles) -> Doubles:
    return boxes[..., 2:] - boxes[..., :2]
