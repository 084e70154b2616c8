import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import cv2
import pytest

from dotsrs import Recognizer, track_batch
from dotsrs.scenes import Scene


@pytest.fixture
def clip(walk, tmp_path):
    return shutil.copy(walk, tmp_path / "walk.mp4")


@pytest.fixture
def run(clip, tmp_path):
    def run(*inputs, **settings):
        outcomes = track_batch(inputs or clip, tmp_path / "runs", **settings)
        return ", ".join(f"{outcome.folder.name} {outcome.status}" for outcome in outcomes)

    return run


def test_only_the_same_input_and_settings_are_skipped(run, clip):
    assert run() == "walk done"
    assert run() == run(start="0:00") == "walk skipped"
    for settings in ({"force": True}, {"end": 0.5}, {"end": 0.5, "min_size": 9}, {"every": 5}, {"segments": 2}, {}):
        assert run(**settings) == "walk done"
    Scene((64, 48), 3).write(clip)
    assert run() == "walk done"


def test_another_model_under_the_same_name_is_not_skipped(run, demo, tmp_path):
    model = shutil.copy(demo / "things.model", tmp_path)
    assert [run(model=model, end=0.2) for _ in range(2)] == ["walk done", "walk skipped"]
    clips = [demo / "things" / label / f"{number}.mp4" for label in ("car", "person") for number in (1, 2)]
    Recognizer(cues=["travel"]).fit(clips, list("aabb")).save(model)
    assert run(model=model, end=0.2) == "walk done"


@pytest.mark.parametrize("name", ["summary.json", "tracks.jsonl", "masks/00003.png"])
@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_text("{}")])
def test_a_harmed_result_is_redone(name, harm, run, tmp_path, contents):
    run(masks=True, end=0.2)
    whole = contents(tmp_path / "runs")
    harm(tmp_path / "runs/walk" / name)
    assert run(masks=True, end=0.2) == "walk done"
    assert contents(tmp_path / "runs") == whole


def test_stale_files_go_and_the_users_stay(run, tmp_path, contents):
    folder, mine = tmp_path / "runs/walk", {"notes.txt", "masks/99999.png"}
    run(masks=True, video=True, format="mot")
    for name in mine:
        (folder / name).write_text("mine")
    run(masks=True, end=0.08)
    assert set(contents(folder)) == {"summary.json", "tracks.jsonl", "masks/00000.png", "masks/00001.png"} | mine
    run()
    assert set(contents(folder)) == {"summary.json", "tracks.jsonl"} | mine


def test_other_outputs_of_the_same_tracks_stay(run, tmp_path, contents):
    run(format="mot")
    assert run(format="csv") == "walk done"
    assert run() == run(format="csv,mot") == "walk skipped"
    assert {"mot.txt", "tracks.csv"} < set(contents(tmp_path / "runs/walk"))


@pytest.mark.parametrize("name", ["summary.json", "masks/00001.png", "masks"])
def test_a_users_file_is_not_overwritten(name, clip, tmp_path, contents):
    path = tmp_path / "runs/walk" / name
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    (outcome,) = track_batch(clip, tmp_path / "runs", masks=True, end=0.2)
    assert outcome.status == "failed"
    assert f"{path}: it is in the way" in outcome.error
    assert contents(tmp_path / "runs/walk") == {name: b"mine"}


def test_inputs_of_one_name_keep_their_own_folders_across_runs(run, clip, tmp_path):
    other = Scene((64, 48), 3).write(tmp_path / "other/walk.mp4")
    assert run(clip) == "walk done"
    assert run(other) == "walk-2 done"
    assert run(other, clip) == "walk-2 skipped, walk skipped"
    (tmp_path / "moved").mkdir()
    assert run(shutil.move(clip, tmp_path / "moved")) == "walk skipped"


def test_a_file_keeps_its_folder_by_any_path_and_when_changed(run, clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "copies").mkdir()
    (tmp_path / "link").symlink_to(tmp_path)
    assert run(clip) == "walk done"
    assert run("walk.mp4") == run("copies/../walk.mp4") == run("link/walk.mp4") == "walk skipped"
    Scene((64, 48), 3).write(clip)
    assert run("link/walk.mp4") == "walk done"
    assert run(shutil.copy(clip, "copies")).startswith("walk ")
    for name in ("take-1", "take-2"):
        (tmp_path / f"{name}.mp4").symlink_to(clip)
        assert run(f"{name}.mp4") == f"{name} done"


def test_results_beside_their_input_are_no_input(clip, tmp_path):
    for status in ("done", "skipped"):
        outcomes = track_batch(tmp_path, tmp_path, masks=True, video=True, end=0.2)
        assert [outcome.status for outcome in outcomes] == [status]


def test_a_folder_of_frames(tmp_path):
    frames = tmp_path / "burst"
    frames.mkdir()
    for truth in Scene((64, 48), 2):
        cv2.imwrite(str(frames / f"{truth.index}.png"), truth.image)
        for status in ("done", "skipped"):
            (outcome,) = track_batch(frames, tmp_path, video=True)
            assert (outcome.folder.name, outcome.status) == ("burst-2", status)


def test_an_unreadable_input_leaves_its_earlier_result(run, clip, tmp_path, contents):
    run()
    earlier = contents(tmp_path / "runs")
    clip.write_bytes(b"")
    assert run() == "walk failed"
    assert contents(tmp_path / "runs") == earlier


def test_two_runs_at_once_leave_one_whole_result(run, tmp_path):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda end: run(masks=True, end=end), [0.2, 0.4])) == ["walk done"] * 2
    folder = tmp_path / "runs/walk"
    lines, summary = (folder / "tracks.jsonl").read_text().splitlines(), (folder / "summary.json").read_text()
    assert len(lines) == len(list(folder.glob("masks/*"))) == json.loads(summary)["frames"]
