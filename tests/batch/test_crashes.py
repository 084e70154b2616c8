import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import time
from itertools import count

import av
import pytest

from dotsrs import track_batch

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def forked(work):
    process = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    process.start()
    process.join(60)
    return process.exitcode


def test_kill_at_each_change_of_the_disk(walk, tmp_path, contents):
    old, new, runs = tmp_path / "old", tmp_path / "new", tmp_path / "runs"
    settings = {"masks": True, "end": 0.08}
    track_batch(walk, old, masks=True, end=0.12, clips=True)
    track_batch(walk, new, **settings)
    for folder in (old, new):
        (folder / "walk/masks/mine.txt").write_text("mine")

    def die_at(step):
        steps = count()

        def hook(event, _):
            if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir") and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(hook)
        track_batch(walk, runs, **settings)

    for step in count():
        shutil.copytree(old, runs)
        if (status := forked(lambda step=step: die_at(step))) == 0:
            break
        assert status == -signal.SIGKILL
        if contents(runs) not in (contents(old), contents(new)):
            assert not (runs / "walk/summary.json").exists()
            assert track_batch(walk, runs, **settings)[0].status == "skipped"  # so the new result was whole
        track_batch(walk, runs, **settings)
        assert contents(runs) == contents(new)
        assert not list(runs.glob("walk/.dotsrs-*/"))
        shutil.rmtree(runs)
    assert step > 10


@pytest.mark.parametrize("outputs", [{}, {"video": True}, {"clips": True}, {"masks": True, "format": "coco"}])
def test_a_full_disk_leaves_the_earlier_result(outputs, walk, tmp_path, contents):
    track_batch(walk, tmp_path, end=0.2)
    earlier, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)

    def work():
        resource.setrlimit(resource.RLIMIT_FSIZE, (12_000 if outputs else 2000, limits[1]))
        (outcome,) = track_batch(walk, tmp_path, **outputs)
        os._exit(outcome.error != f"{walk}: the result cannot be written: File too large")

    assert forked(work) == 0
    assert contents(tmp_path) == earlier
    assert not list(tmp_path.glob("walk/.dotsrs-draft*"))


@pytest.fixture(scope="module")
def endless(walk, tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "long.h264"
    with av.open(walk) as source, av.open(path, "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = stream
                copy.mux(packet)
    path.write_bytes(path.read_bytes() * 200)
    return path


@pytest.mark.parametrize("clips", [1, 3])
def test_ctrl_c_stops_within_a_second(clips, endless, tmp_path, contents):
    track_batch([endless] * clips, tmp_path, end=0.2)
    earlier = contents(tmp_path)
    call = [sys.executable, "-m", "dotsrs", "track", *[endless] * clips, "-o", tmp_path, "--masks", "--video"]
    with subprocess.Popen([*call, "--threads", "2"], stderr=subprocess.PIPE, text=True) as process:
        while not any(tmp_path.glob("long/.dotsrs-draft*/masks/*")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(1) == 130
        finally:
            process.kill()
        assert process.stderr.read() == ""
    assert contents(tmp_path) == earlier
    assert json.loads(earlier["long/summary.json"])["complete"]
