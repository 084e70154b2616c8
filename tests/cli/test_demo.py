import json

import pytest


def test_the_demo_finds_and_names_its_actors(demo):
    summary = json.loads((demo / "runs/street/summary.json").read_text())
    assert sorted(track["label"] for track in summary["tracks"]) == ["animal", "car", "person"]
    assert (demo / "picture.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["tracks.html", "evaluation.html", "search.html"])
def test_its_reports_open(name, demo, open_report):
    assert open_report(demo / name).locator("section").count() > 0


def test_it_overwrites_nothing_of_the_users(cli, tmp_path):
    (tmp_path / "street.mp4").write_text("mine")
    assert cli("demo", "-o", tmp_path).status == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_track_counts_the_tracks_of_each_label(cli, demo, tmp_path):
    ending = cli("track", demo / "unknown.mp4", "-o", tmp_path, "--model", demo / "things.model")
    assert ending.out == f"{tmp_path / 'unknown'}: 1 track in 20 frames: animal 1\n"
