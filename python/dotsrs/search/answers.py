"""What a search says: the matches of all the query's views, summed up by clip and by label."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any

from dotsrs.search.description import Description
from dotsrs.search.foreground import Box
from dotsrs.search.matching import Matches
from dotsrs.search.views import View


@dataclass(frozen=True, order=True)
class Moment:
    """A place and a time at which the object is seen.

    Attributes:
        time: seconds since the clip's first frame.
        track: the object's id in `dotsrs.track(video, masks=True)`, or None if the tracker had no part in it.
        box: x0, y0, x1, y1.
    """

    time: float
    frame: int
    track: int | None
    box: Box


@dataclass(frozen=True)
class Hit:
    """A clip that shows the query's object.

    Attributes:
        video: its path as it was indexed or, if that leads elsewhere from the current folder, its absolute path.
        score: the share of the query's patches that have a match in the clip, from 0 to 1.
        time, frame, track, box: the `Moment` that matches best.
        whole: whether the clip was indexed whole, so that its background may be what matches.
        moments: all that match, in order of time.
        matches: those of the best moment, kept and rejected.
    """

    video: str
    label: str | None
    score: float
    time: float
    frame: int
    track: int | None
    box: Box
    whole: bool
    moments: tuple[Moment, ...] = field(repr=False)
    matches: Matches = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        values = {name: value for name, value in vars(self).items() if name != "matches"}
        return values | {"moments": [vars(moment) for moment in self.moments]}


@dataclass(frozen=True)
class Answer:
    """The result of a search.

    Attributes:
        label: the one with the most votes, or None if no labelled clip matches.
        votes: each label's share of the votes, largest first.
        results: best first.
        whole: whether the query was used whole: it is an image, or nothing moves in it.
    """

    label: str | None
    votes: dict[str, float]
    results: list[Hit]
    whole: bool
    query: Description = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """Plain values, as `dotsrs search --json` prints them."""
        results = [hit.as_dict() for hit in self.results]
        return {"label": self.label, "results": results, "votes": self.votes, "whole": self.whole}


def sum_up(query: Description, found: Iterable[Matches], top: int) -> Answer:
    """The answer from matches that come view by view. A patch has one vote for each clip and for each label."""
    clip_votes, label_votes = Counter[Description](), Counter[str]()
    best: dict[Description, Matches] = {}
    seen = defaultdict[Description, set[View]](set)
    for _, of_one_view in groupby(found, attrgetter("query")):
        for_clip, for_label = defaultdict[Description, set[int]](set), defaultdict[str, set[int]](set)
        for matches in of_one_view:
            clip, patches = matches.clip, matches.voters.tolist()
            for_clip[clip].update(patches)
            if clip.label is not None:
                for_label[clip.label].update(patches)
            seen[clip].add(matches.stored)
            if clip not in best or len(patches) > len(best[clip].voters):
                best[clip] = matches
        clip_votes.update({clip: len(patches) for clip, patches in for_clip.items()})
        label_votes.update({label: len(patches) for label, patches in for_label.items()})

    patch_count = sum(len(view.foreground) for view in query.views)
    ranked = sorted(clip_votes, key=lambda clip: (-clip_votes[clip], clip.path))[:top]
    hits = [_hit(best[clip], clip_votes[clip] / patch_count, seen[clip]) for clip in ranked]
    shares = {label: votes / label_votes.total() for label, votes in label_votes.most_common()}
    return Answer(next(iter(shares), None), shares, hits, query.whole, query)


def _hit(best: Matches, score: float, views: set[View]) -> Hit:
    clip, moments = best.clip, tuple(sorted(map(_moment, views)))
    return Hit(
        clip.name, clip.label, score, **vars(_moment(best.stored)), whole=clip.whole, moments=moments, matches=best
    )


def _moment(view: View) -> Moment:
    return Moment(view.time, view.frame, view.track or None, view.box)
