"""The core's checks, on matches whose truth is known."""

import numpy as np
import pytest

from dotsrs import ArgumentError
from dotsrs._native import judge_matches
from dotsrs.search.matching import Verdict


def patches(rng, count, foreground=1):
    return rng.uniform((0, 0, 2, 0, foreground), (300, 300, 12, 2 * np.pi, foreground), (count, 5)).astype(np.float32)


def moved(rng, table, stretch=1.15):
    turn, zoom = rng.uniform(0, 2 * np.pi), rng.uniform(0.5, 2)
    linear = zoom * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) @ np.diag([stretch, 1])
    places = table[:, :2] @ linear.T + rng.uniform(-99, 99, 2) + rng.normal(0, 0.5, (len(table), 2))
    angles = table[:, 3] + turn + rng.normal(0, 0.05, len(table))
    return np.column_stack([places, table[:, 2] * zoom, angles, table[:, 4]]).astype(np.float32)


def test_both_ends_must_be_foreground():
    query, stored = np.ones((2, 4, 5), np.float32)
    query[:, 4], stored[:, 4] = [1, 1, 0, 0], [1, 0, 1, 0]
    assert judge_matches(query, stored, None, False).tolist() == [Verdict.KEPT, *[Verdict.BACKGROUND] * 3]


def test_the_second_neighbour_is_of_another_object():
    ends, own = np.ones((4, 5), np.float32), np.float32([1, 1, 1, 2])
    distances = np.float32([[1, 1.1, 2], [1, 1.1, 2], [1, 1.1, 1.2], [1, 2, 9]])
    objects = np.array([[7, 7, 8], [7, 8, 8], [7, 7, 7], [8, 7, 8]])
    verdicts = judge_matches(ends, ends, (0.8, 7, own, distances, objects), False)
    assert verdicts.tolist() == [Verdict.KEPT, Verdict.AMBIGUOUS, Verdict.KEPT, Verdict.AMBIGUOUS]


@pytest.mark.parametrize("seed", range(20))
def test_an_affine_map_is_found_among_five_times_as_many_wrong_matches(seed):
    rng = np.random.default_rng(seed)
    query, stored, right = patches(rng, 180), patches(rng, 180), rng.permutation(180) < 30
    stored[right] = moved(rng, query[right])
    kept = judge_matches(query, stored, None, True) == Verdict.KEPT
    assert kept[right].sum() >= 28
    assert kept[~right].sum() <= 1


@pytest.mark.parametrize("seed", range(5))
def test_chance_a_mirror_image_and_one_spot_repeated_are_no_constellation(seed):
    rng = np.random.default_rng(seed)
    query = patches(rng, 400)
    for ends in [(query, patches(rng, 400)), (query, moved(rng, query, -1)), (query[[0] * 40], query[[1] * 40])]:
        assert (judge_matches(*ends, None, True) == Verdict.KEPT).sum() < 10


def test_matches_that_move_with_the_backdrop_yield_to_the_objects():
    rng = np.random.default_rng(0)
    backdrop, thing = np.vstack([patches(rng, 60, 0), patches(rng, 30)]), patches(rng, 15)
    ends = np.vstack([backdrop, thing]), np.vstack([moved(rng, backdrop), moved(rng, thing)])
    assert judge_matches(*ends, None, True).tolist() == [Verdict.BACKGROUND] * 90 + [Verdict.KEPT] * 15


def test_no_array_panics():
    rng = np.random.default_rng(0)
    values = np.float32([0, 1, 1, 1, -1, 5, 1e38, np.nan, np.inf])
    for count in range(200):
        query, stored = rng.choice(values, (2, 5, 2 * count))[..., ::-2].transpose(0, 2, 1)
        rivalry = (np.nan, 0, query[:, 0], stored[:, : count % 3], np.zeros((count, count % 3), np.int64))
        assert len(judge_matches(query, stored, rivalry, True)) == count
    for wrong in [(query[:, :4], stored[:, :4], None), (query, stored[1:], None), (query[1:], stored[1:], rivalry)]:
        with pytest.raises(ArgumentError, match="shape"):
            judge_matches(*wrong, True)
