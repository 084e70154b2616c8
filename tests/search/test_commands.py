import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from dotsrs import Index
from dotsrs.search import building


@pytest.fixture
def album(tmp_path, photos):
    """A folder with a photo under each of two labels, and one without."""
    for place, photo in zip(["a", "b", "."], photos, strict=False):
        (tmp_path / "album" / place).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, tmp_path / "album" / place)
    return tmp_path / "album"


def labels(path):
    return {Path(clip.path).name: clip.label for clip in Index.load(path).clips}


def test_index_and_search(cli, library, queries, stored, tmp_path):
    made = cli("index", library, "-o", tmp_path / "new" / "index")
    assert (made.status, made.out, made.err) == (0, "", "3 done, 0 skipped, 0 failed\n")
    assert (tmp_path / "new" / "index").read_bytes() == stored.read_bytes()

    asked = [queries / name for name in ("stranger.mp4", "missing.mp4", "atlas.mp4", "atlas.png")]
    found = cli("search", stored, *asked, "--json")
    lines = [json.loads(line) for line in found.out.splitlines()]
    assert [(line["query"], line["label"]) for line in lines] == [
        *zip(map(str, asked), [None, None, "atlas", "atlas"], strict=True)
    ]
    assert (found.status, "missing.mp4" in lines[1]["error"], lines[3]["whole"]) == (1, True, True)
    assert lines[2]["results"][0]["video"] == str(library / "atlas" / "atlas.mp4")
    assert lines[2]["results"][0].keys() >= {"label", "score", "time", "track", "box", "moments"}
    assert "atlas.png: atlas (query used whole)" in cli("search", stored, asked[3]).out


def test_a_rerun_redoes_only_what_changed(cli, album, photos, tmp_path):
    index = tmp_path / "index"
    assert "used whole" in cli("index", album, "-o", index).err
    written = index.stat().st_mtime_ns
    assert cli("index", album, "-o", index).err == "0 done, 3 skipped, 0 failed\n"
    assert index.stat().st_mtime_ns == written

    shutil.copy(photos[5], album / "a" / "0.png")
    (album / "broken.mp4").write_text("no video")
    again = cli("index", album, "-o", index)
    assert (again.status, again.err.splitlines()[-1]) == (1, "1 done, 2 skipped, 1 failed")
    assert [Index.load(index).search(photos[seed]).label for seed in (0, 5)] == [None, "a"]

    (tmp_path / "labels.csv").write_text("path,label\nalbum/2.png,c\nalbum/b/1.png,\n")
    assert "2 skipped" in cli("index", tmp_path / "labels.csv", "-o", index, "--words", 30).err
    assert labels(index) == {"0.png": "a", "1.png": "b", "2.png": "c"}
    other = cli("index", album / "b", "-o", index, "--filter", "none").err
    assert ("1 done" in other, "2 clips were indexed with another filter" in other) == (True, True)
    assert (Index.load(index).filter, Index.load(index).words) == ("none", 30)


def test_remove(cli, album, tmp_path):
    index = tmp_path / "index"
    cli("index", album, "-o", index)
    for wrong in ([], [album / "a", album / "typo.png"], ["--label", "c"]):
        assert (cli("remove", index, *wrong).status, len(labels(index))) == (2, 3)
    (album / "2.png").unlink()
    assert "are gone" in cli("index", album, "-o", index).err
    for choice, left in [(["--missing"], ["0.png", "1.png"]), ([album / "a"], ["1.png"]), (["--label", "b"], [])]:
        assert (cli("remove", index, *choice).err, sorted(labels(index))) == ("1 removed\n", left)
    assert (album / "a" / "0.png").exists()


def test_wrong_calls_and_files(cli, album, stored):
    photo = album / "2.png"
    before = photo.read_bytes()
    assert cli("index", album, "-o", album / "index", "--words", 10**6).status == 2
    assert cli("search", stored, photo, "--ratio", 2).status == 2
    assert cli("search", stored, photo, "--report", photo).status == 2
    for call in (["index", album, "-o", photo], ["search", photo, photo]):
        ending = cli(*call)
        assert (ending.status, ending.err) == (1, f"dotsrs: {photo}: not a dotsrs index\n")
    assert photo.read_bytes() == before


def test_saves_on_the_way_change_nothing_in_the_end(cli, photos, tmp_path, monkeypatch):
    cli("index", photos[0].parent, "-o", tmp_path / "once", "--words", 30)
    monkeypatch.setattr(building, "SAVE_SECONDS", 0)
    cli("index", photos[0].parent, "-o", tmp_path / "often", "--words", 30)
    assert (tmp_path / "once").read_bytes() == (tmp_path / "often").read_bytes()


def test_an_interrupted_run_keeps_what_it_saved(library, tmp_path):
    for number in range(200):
        os.link(library / "atlas" / "atlas.mp4", tmp_path / f"{number}.mp4")
    code = "from dotsrs.search import building; building.SAVE_SECONDS = 0; from dotsrs._cli import main; main()"
    call = [sys.executable, "-c", code, "index", tmp_path, "-o", tmp_path / "index"]
    with subprocess.Popen(call, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)) as run:
        while not (tmp_path / "index").exists() and run.poll() is None:
            time.sleep(0.02)
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.communicate(timeout=10)[1]
    assert run.returncode == 130
    assert 0 < len(Index.load(tmp_path / "index")) < 200


def test_a_cluster_makes_the_same_index(cli, library, tmp_path, monkeypatch):
    from distributed import LocalCluster

    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster:
        monkeypatch.chdir(library)
        assert cli("index", ".", "-o", tmp_path / "index", "--scheduler", cluster.scheduler_address).status == 0
    cli("index", ".", "-o", tmp_path / "local")
    assert (tmp_path / "index").read_bytes() == (tmp_path / "local").read_bytes()


def test_the_report_draws_the_matches_and_keeps_names_text(cli, library, queries, tmp_path, open_report):
    label, index, report = "<img src=x onerror=alert(1)>", tmp_path / "index", tmp_path / "report.html"
    (folder := tmp_path / "clips" / label).mkdir(parents=True)
    for name in ('"><b>.mp4', "gone.mp4"):
        shutil.copy(library / "atlas" / "atlas.mp4", folder / name)
    cli("index", folder.parent, "-o", index)
    (folder / "gone.mp4").unlink()
    assert cli("search", index, queries / "atlas.mp4", queries / "stranger.mp4", "--report", report).status == 0

    page = open_report(report)
    assert page.locator("h2").all_inner_texts() == [f"atlas.mp4: {label}", "stranger.mp4: nothing matches"]
    assert page.locator("strong").all_inner_texts() == ['1. "><b>.mp4', "2. gone.mp4"]
    assert (page.locator("svg image").count(), page.get_by_text("The file is gone").count()) == (3, 1)
    kept, rejected = page.locator("path.kept").first, page.locator("path.background").first
    assert kept.get_attribute("d").count("M") >= 12
    assert rejected.is_visible()
    page.uncheck("#background")
    assert (kept.is_visible(), rejected.is_visible()) == (True, False)


def test_a_result_names_a_clip_as_it_was_indexed_while_that_leads_to_it(cli, album, tmp_path, monkeypatch):
    def found():
        return json.loads(cli("search", tmp_path / "index", album / "2.png", "--json").out)["results"][0]["video"]

    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to(album)
    for data in ("album", "link", tmp_path / "link"):
        cli("index", data, "-o", "index")
        assert found() == str(Path(data, "2.png"))
    index = Index.load("index")
    index.add("./album/2.png")
    index.save("index")
    assert found() == "./album/2.png"
    monkeypatch.chdir(album / "a")
    assert found() == str(album / "2.png")


def test_a_label_has_one_spelling_which_can_be_changed_for_all_its_clips(cli, album, tmp_path):
    def index(*rows):
        (album / "labels.csv").write_text("\n".join(["path,label", *rows]))
        return cli("index", album / "labels.csv", "-o", tmp_path / "index")

    index("a/0.png,Road Atlas", "b/1.png,Road Atlas")
    for row in ("2.png,road atlas", "a/0.png,RoadAtlas"):
        ending = index(row)
        assert (ending.status, "'Road Atlas' and" in ending.err) == (2, True)
    assert index("2.png,road atlas", "a/0.png,road atlas", "b/1.png,road atlas").status == 0
    assert list(labels(tmp_path / "index").values()) == ["road atlas"] * 3


def test_messages_name_a_query_as_it_was_given(cli, stored, photos, monkeypatch):
    monkeypatch.chdir(photos[0].parent)
    err = cli("search", stored, "gone.mp4", ".").err
    assert "dotsrs: gone.mp4: no such file" in err
    assert "dotsrs: .: its images are taken as the frames of one clip" in err
