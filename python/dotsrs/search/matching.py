"""From the neighbours of a query's view to the stored views that show the same object."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import cv2
import faiss
import numpy as np

from dotsrs import _native
from dotsrs.arrays import Bools, Floats, Image, Ints
from dotsrs.errors import ArgumentError
from dotsrs.search.description import Description
from dotsrs.search.table import Neighbours, Table
from dotsrs.search.views import View
from dotsrs.search.words import faiss_settings

LEAST_MATCHES = 12
"""That must agree on one affine map. Three define it; chance adds a few more, and a like layout some."""
LEAST_COVERAGE = 0.05
"""The share of the object that the agreeing matches must span. A shared logo or a strip of backdrop spans less."""
PATIENCE = 12
"""Stored views are checked in the order of their votes, until this many in a row have failed."""
VIEWS_PER_CLIP = 8
"""The most views of a clip that one view of the query is matched with."""
CROWDING = 0.5
"""If clips with that many matched views hold over this share of the neighbours, others are sought without them."""


class Verdict(IntEnum):
    """What became of a match."""

    KEPT = 0
    BACKGROUND = 1
    AMBIGUOUS = 2
    ASTRAY = 3


@dataclass(frozen=True)
class Refinements:
    """The checks that follow the correspondence filter."""

    ratio: float = 1.0
    constellation: bool = True

    def __post_init__(self) -> None:
        if not (isinstance(self.ratio, int | float | np.floating) and 0 < self.ratio <= 1):
            raise ArgumentError(f"ratio must be above 0 and at most 1, not {self.ratio!r}")


@dataclass(frozen=True, eq=False)
class Matches:
    """The matches between a view of the query and a stored one.

    Attributes:
        query_rows, stored_rows: (n,) the two patches of each match.
        verdicts: (n,) a `Verdict` each.
    """

    query: View
    clip: Description
    stored: View
    query_rows: Ints
    stored_rows: Ints
    verdicts: Image

    @property
    def voters(self) -> Ints:
        """The query's patch of each match that counts."""
        return np.compress(self.verdicts == Verdict.KEPT, self.query_rows)


def match(view: View, near: Neighbours, table: Table, refinements: Refinements) -> Iterator[Matches]:
    """The stored views that `view` votes for. With the constellation check, only those that pass it."""
    passes, tried = Counter[Description](), set[int]()
    while True:
        yield from _check_views(view, near, table, refinements, passes, tried)
        if not refinements.constellation or VIEWS_PER_CLIP not in passes.values():
            return
        # A long clip of the object may hold all the neighbours, and hide every other clip of it.
        spent = np.array([passes[clip] == VIEWS_PER_CLIP for clip, _ in table.views])
        held = spent[near.views[near.views >= 0]]
        if np.count_nonzero(held) <= CROWDING * len(held):
            return
        near = table.neighbours(view, among=~spent)


def _check_views(
    view: View, near: Neighbours, table: Table, refinements: Refinements, passes: Counter[Description], tried: set[int]
) -> Iterator[Matches]:
    """Match with the neighbours' views that were not `tried` yet, and count each clip's `passes`."""
    checked = refinements.constellation
    # In the paper's full search only the nearest neighbour votes. Others are worth a look if a check follows.
    found = near.views >= 0
    found[:, 1:] &= checked or table.by_words
    failures = 0
    for number in _by_votes(near, found):
        clip, stored = table.views[number]
        if number in tried or (passes[clip] == VIEWS_PER_CLIP and checked):
            continue
        tried.add(number)
        if checked and not table.by_words:
            rows, stored_rows, distances = _mutual_nearest(view, stored)
        else:
            chosen = found & (near.views == number)
            if checked:  # only a patch's nearest in this view: among dozens for each, some agree by chance
                chosen &= chosen.cumsum(axis=1) == 1
            rows, stored_rows, distances = _among_neighbours(view, near, chosen)
        rivalry = None
        if refinements.ratio < 1:
            own = np.searchsorted(view.foreground, rows).clip(max=len(view.foreground) - 1)
            rivalry = (refinements.ratio, table.objects[number], distances, near.distances[own], near.objects[own])
        verdicts = _native.judge_matches(view.patches[rows], stored.patches[stored_rows], rivalry, checked)
        matches = Matches(view, clip, stored, rows, stored_rows, verdicts)
        if _is_convincing(matches) if checked else len(matches.voters):
            failures = 0
            passes[clip] += 1
            yield matches
        elif checked and (failures := failures + 1) == PATIENCE:
            return


def _by_votes(near: Neighbours, found: Bools) -> Ints:
    """The views with a neighbour in them, likeliest first. A vote weighs by how far it stands out from the last one."""
    last = near.distances.max(axis=1, keepdims=True, where=near.views >= 0, initial=0)
    views, places = np.unique(near.views[found], return_inverse=True)
    votes = np.bincount(places, (last - near.distances)[found] ** 2)
    return views[np.argsort(-votes, kind="stable")]


def _mutual_nearest(query: View, stored: View) -> tuple[Ints, Ints, Floats]:
    """The patches that are each other's nearest in the two views, and their distances, nearest first."""
    ours, theirs = query.descriptors.astype(np.float32), stored.descriptors.astype(np.float32)
    with faiss_settings():  # not NumPy's product, whose idle threads would spin on the tracker's cores
        squares = faiss.pairwise_distances(ours, theirs)  # exact, as every sum is a whole number below 2²⁴
    partners = squares.argmin(axis=1)
    least = squares[np.arange(len(partners)), partners]
    rows = np.flatnonzero(least == squares.min(axis=0)[partners])
    rows = rows[np.argsort(least[rows], kind="stable")]
    return rows, partners[rows], np.sqrt(least[rows])


def _among_neighbours(query: View, near: Neighbours, chosen: Bools) -> tuple[Ints, Ints, Floats]:
    """The chosen neighbours as matches, nearest first."""
    order = np.argsort(near.distances[chosen], kind="stable")
    return query.foreground[np.nonzero(chosen)[0][order]], near.rows[chosen][order], near.distances[chosen][order]


def _is_convincing(matches: Matches) -> bool:
    kept = matches.verdicts == Verdict.KEPT
    if np.count_nonzero(kept) < LEAST_MATCHES:
        return False
    if not (matches.query.track or matches.stored.track):
        return True  # neither view is of one object, so its size is not known
    ends = (matches.query, matches.query_rows), (matches.stored, matches.stored_rows)
    return any(_span(view, rows[kept]) >= LEAST_COVERAGE * _span(view, view.foreground) for view, rows in ends)


def _span(view: View, rows: Ints) -> float:
    return cv2.contourArea(cv2.convexHull(view.patches[rows, :2]))
