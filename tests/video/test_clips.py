import os

import pytest

from dotsrs.video import find_clips


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def touch(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()

    return touch


def found(*inputs, **settings):
    return [(str(clip.source).replace(os.sep, "/"), clip.name) for clip in find_clips(inputs, **settings)]


def test_inputs_keep_their_order_and_folders_are_searched(make):
    make("z.mp4", "day/v10.MP4", "day/v9.avi", "day/poster.jpg", "day/._v9.avi", "day/notes.txt", "day/.trash/old.mp4")
    make("day/gate/a.b.mov", "day/burst.1/1.jpg", "day/burst.1/2.jpg", "frames/1.png")
    assert found("z.mp4", "missing.mp4", "day", "frames/", 0) == [
        ("z.mp4", "z"),
        ("missing.mp4", "missing"),
        ("day/burst.1", "burst.1"),
        ("day/gate/a.b.mov", "gate/a.b"),
        ("day/v9.avi", "v9"),
        ("day/v10.MP4", "v10"),
        ("frames", "frames"),
        ("0", "camera-0"),
    ]


def test_no_two_clips_share_a_folder(make):
    make("in/a.avi", "in/a.mp4", "in/a-2.mp4", "in/b.mp4", "in/b/masks.mp4", "other/A.mp4")
    names = [name for _, name in found("in", "other/A.mp4", "in/a.avi", "caf\u00e9.mp4", "cafe\u0301.mp4")]
    assert names == ["a", "a-3", "a-2", "b/masks", "b-2", "A-4", "a-5", "caf\u00e9", "cafe\u0301-2"]


@pytest.mark.parametrize(
    "source", ["...mp4", "..mp4", "a\\..\\b.mp4", "a\nb.mp4", "é" * 200, "rtsp://..", "http://h/../.."]
)
def test_names_stay_inside_the_output(source, make):
    ((_, name),) = found(source)
    assert name.strip(".")
    assert not set(name) & set("/\\\n")
    assert len(name.encode()) < 255


def test_the_current_folder_has_its_name(make, tmp_path):
    make("1.jpg")
    assert found(".") == [(".", tmp_path.name)]


def test_results_are_not_taken_as_input(make):
    make("in/a.mp4", "in/out/a/overlay.mp4", "in/older/a/tracks.jsonl", "in/older/a/masks/00000.png")
    assert found("in", exclude="in/out") == [("in/a.mp4", "a")]


def test_an_empty_folder_stays_to_fail(make):
    make("in/notes.txt")
    assert found("in") == [("in", "in")]


def test_a_poster_is_no_clip_and_a_preview_is_no_video(make):
    make("in/poster.jpg", "in/day/a.mp4", "in/shots/1.jpg", "in/shots/2.jpg", "in/shots/preview.gif")
    assert found("in") == [("in/day/a.mp4", "day/a"), ("in/shots", "shots")]


def test_stills(make):
    make("in/a.mp4", "in/a.jpg", "in/photos/1.jpg")
    assert found("in", stills=True) == [("in/a.jpg", "a"), ("in/a.mp4", "a-2"), ("in/photos/1.jpg", "photos/1")]


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_links_are_followed_but_not_in_circles(make, tmp_path):
    make("in/a.mp4", "elsewhere/b.mp4")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    (tmp_path / "in/more").symlink_to(tmp_path / "elsewhere")
    assert found("in") == [("in/a.mp4", "a"), ("in/more/b.mp4", "more/b")]
