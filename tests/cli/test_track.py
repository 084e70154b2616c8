import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

import dotsrs
from dotsrs.scenes import Scene

COMMAND = [sys.executable, "-m", "dotsrs"]


def test_the_command_writes_what_the_library_finds(cli, walk, tmp_path):
    ending = cli("track", walk, "-o", tmp_path, "--start", "0:00.2", "--every", 2, "--region", "0,0,240,136", "-q")
    assert (ending.status, ending.out, ending.err) == (0, f"{tmp_path / 'walk'}: 1 track in 13 frames\n", "")
    lines = [json.loads(line) for line in (tmp_path / "walk/tracks.jsonl").read_text().splitlines()]
    for line, frame in zip(lines, dotsrs.track(walk, start=0.2, every=2), strict=True):
        assert line["frame"] == frame.index
        boxes = [side for row in line["objects"] for side in row["box"]]
        assert boxes == pytest.approx(frame.objects.boxes.ravel().tolist(), abs=0.01)


def test_bad_files_are_reported_and_the_rest_is_finished(cli, walk, tmp_path):
    clips, runs = tmp_path / "clips", tmp_path / "runs"
    clips.mkdir()
    (clips / "[red]empty\x1b\n.mp4").touch()
    shutil.copy(walk, clips / "cam 12:30 %d 猫.mp4")
    whole = Scene((96, 64), 40).write(clips / "cut.mkv").read_bytes()
    (clips / "cut.mkv").write_bytes(whole[: len(whole) * 9 // 10])
    for counts in ("1 done, 0 skipped", "0 done, 1 skipped"):
        ending = cli("track", clips, "-o", runs, "--video")
        assert ending.status == 1
        empty, cut, last = ending.err.splitlines()
        assert empty == f"dotsrs: {clips}/[red]empty\\x1b\\n.mp4: the file is empty"
        assert cut.startswith(f"dotsrs: {clips}/cut.mkv: ")
        assert last == f"{counts}, 2 failed (1 kept in part)"
    assert sorted(path.name for path in runs.iterdir()) == ["cam 12:30 %d 猫", "cut"]
    summary = json.loads((runs / "cut/summary.json").read_text())
    assert summary["complete"] is False
    assert summary["frames"] == len((runs / "cut/tracks.jsonl").read_text().splitlines()) > 0


@pytest.mark.parametrize(
    "options",
    ["--format xml", "--start 2 --end 1", "--start soon", "--every 0", "--segments 1", "--threads 0", "--region 1,2",
     "--report clip.mp4", "--unknown", "--scheduler what://", "-o file"],
)  # fmt: skip
def test_a_wrong_call_does_nothing(options, cli, walk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    ending = cli("track", walk, "-o", "runs", *options.split())
    assert (ending.status, ending.out) == (2, "")
    assert ending.err
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_version_and_completion(cli, monkeypatch):
    assert cli("--version").out == f"dotsrs {dotsrs.__version__}\n"
    for name, value in {
        "_DOTSRS_COMPLETE": "complete_bash",
        "COMP_WORDS": "dotsrs track --mas",
        "COMP_CWORD": "2",
    }.items():
        monkeypatch.setenv(name, value)
    assert cli().out == "--masks\n"


def test_a_command_imports_only_what_it_needs(walk, tmp_path):
    def imported(*arguments):
        call = [sys.executable, "-X", "importtime", "-m", "dotsrs", *arguments]
        lines = subprocess.run(call, capture_output=True, text=True, check=True).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    slow = {"rich", "joblib", "jinja2", "sklearn", "scipy", "faiss", "pandas", "distributed"}
    assert imported("--help") & (slow | {"typer", "numpy", "cv2", "av"}) == {"typer"}
    assert not imported("track", walk, "-o", tmp_path) & slow


def test_a_terminal_shows_speed_and_time_left(walk, tmp_path):
    screen, terminal = pytest.importorskip("pty").openpty()
    shown = b""
    with subprocess.Popen(
        [*COMMAND, "track", walk, "-o", tmp_path], stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"frames/s" in shown
    assert b"0:00:0" in shown
    assert shown.endswith(b"1 done, 0 skipped, 0 failed\r\n")
