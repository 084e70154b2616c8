import importlib
import logging
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np
import pytest

import dotsrs
from dotsrs import parallel
from dotsrs.parallel.crew import Crew
from dotsrs.parallel.worker import Worker

JOBS = """
import logging, os, threading, time
from pathlib import Path
import cv2, threadpoolctl
import dotsrs
from dotsrs import parallel

def slower_first(number):
    time.sleep(0.01 * (5 - number))
    if number == 2:
        raise dotsrs.VideoError("two")
    return number

def fail_if_huge(error, name):
    if name == "huge.mp4":
        raise error
    return name

def together(folder, action, name):
    "Waits until two processes are at work. The worker then does `action`, and this process nothing."
    Path(folder, str(os.getpid())).touch()
    deadline = time.monotonic() + 60
    while len(os.listdir(folder)) < 2:
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return action(folder) if os.environ["PARENT"] != str(os.getpid()) else None

BOTH = threading.Barrier(2, timeout=30)

def meet(number):
    return BOTH.wait()

def threads(folder):
    "OpenMP, which only searching and training use, has a limit for each thread."
    pools = threadpoolctl.ThreadpoolController().select(threading_layer="pthreads").info()
    return max(parallel.thread_count(), cv2.getNumThreads(), *(pool["num_threads"] for pool in pools))

def chatter(folder):
    print("no answer")
    logging.getLogger("dotsrs.jobs").warning("%s frames", 3)
    parallel.tick(3, 4)
    time.sleep(0.1)
    parallel.tick(3, 4)
    return "done"

def crash(folder):
    os._exit(7)

def unpicklable(folder):
    return lambda: None

def divide(folder):
    return 1 / 0

def for_ever(folder):
    try:
        while True:
            parallel.tick(1, None)
            Path(folder, "begun").touch()
            time.sleep(0.001)
    finally:
        Path(folder, "tidied").touch()
"""


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    """Work that another process can import."""
    (tmp_path / "jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PARENT", str(os.getpid()))
    yield importlib.import_module("jobs")
    del sys.modules["jobs"]


@pytest.fixture
def marks(tmp_path):
    (tmp_path / "marks").mkdir()
    return tmp_path / "marks"


@pytest.fixture
def in_a_worker(jobs, marks):
    """The result of an action in a worker process."""

    def run(action):
        with parallel.limit_threads(2):
            (result,) = filter(None, parallel.map_clips(partial(jobs.together, marks, action), ["a.mp4", "a.mp4"]))
        return result

    return run


@pytest.fixture
def sent(monkeypatch):
    """What workers were sent, but for their work. Jobs wait for them, where a short one would end without them."""
    items, enter, call = [], Crew.__enter__, Worker.__call__

    def enter_when_ready(crew):
        enter(crew)
        for member in [crew._idle.get(timeout=60) for _ in range(crew._size)]:
            crew._idle.put(member)
        return crew

    def noting(worker, item):
        items.extend([] if isinstance(item, tuple) else [item])
        return call(worker, item)

    monkeypatch.setattr(Crew, "__enter__", enter_when_ready)
    monkeypatch.setattr(Worker, "__call__", noting)
    with parallel.limit_threads(2):
        yield items


def wait_for(path):
    deadline = time.monotonic() + 60
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize("threads", [1, 3])
def test_results_come_in_order_with_errors_among_them(jobs, threads):
    shares = []
    with parallel.limit_threads(threads), parallel.watch(lambda progress: shares.append(progress.share)):
        assert list(map(str, parallel.map_clips(jobs.slower_first, range(5)))) == ["0", "1", "two", "3", "4"]
        with pytest.raises(ZeroDivisionError):
            list(parallel.map_clips(jobs.divide, range(5)))
        assert list(parallel.map_clips(jobs.slower_first, [])) == []
    assert 1 in shares


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread"), cv2.error("std::bad_alloc")])
def test_a_clip_that_runs_out_of_memory_fails_by_itself(jobs, error):
    huge, small = parallel.map_clips(partial(jobs.fail_if_huge, error), ["huge.mp4", "small.mp4"])
    assert (str(huge), small) == ("huge.mp4: there is not enough memory for it", "small.mp4")


def test_clips_share_the_threads(jobs, in_a_worker):
    before = cv2.getNumThreads()
    assert in_a_worker(jobs.threads) == 1
    with parallel.limit_threads(2):
        assert list(parallel.map_clips(jobs.threads, range(4))) == [1] * 4
        assert list(parallel.map_clips(jobs.threads, range(1))) == [2]
        assert cv2.getNumThreads() == 2
    assert cv2.getNumThreads() == before


def test_a_workers_log_and_progress_arrive(jobs, in_a_worker, caplog):
    frames = []
    with parallel.watch(lambda progress: frames.append(progress.frames)):
        assert in_a_worker(jobs.chatter) == "done"
    assert caplog.record_tuples == [("dotsrs.jobs", logging.WARNING, "3 frames")]
    assert frames[-1] == 2


def test_a_workers_exception_is_raised_with_its_origin(jobs, in_a_worker):
    with pytest.raises(ZeroDivisionError, match="in divide"):
        in_a_worker(jobs.divide)


def test_a_worker_that_dies_costs_only_its_clip(jobs, marks):
    with parallel.limit_threads(2):
        results = list(parallel.map_clips(partial(jobs.together, marks, jobs.crash), ["a.mp4"] * 6))
    assert [str(result) for result in results if result] == [
        "a.mp4: the process that worked on it ended with the status 7"
    ]


@pytest.mark.parametrize("python", ["missing", "false"])
def test_threads_stand_in_for_workers_that_cannot_start(jobs, monkeypatch, python):
    monkeypatch.setattr(sys, "executable", python)
    with parallel.limit_threads(2):
        assert sorted(parallel.map_clips(jobs.meet, range(2))) == [0, 1]


@pytest.mark.filterwarnings("error")
def test_closing_stops_the_work(jobs, marks):
    with parallel.limit_threads(2):
        results = parallel.map_clips(partial(jobs.together, marks, jobs.for_ever), range(2))
        next(results)
        wait_for(marks / "begun")
        results.close()
    assert (marks / "tidied").exists()


def test_a_worker_does_not_outlive_its_parent(jobs, marks, tmp_path):
    program = f"""if True:
        import functools, os, jobs
        os.environ["PARENT"] = str(os.getpid())
        with jobs.parallel.limit_threads(2):
            list(jobs.parallel.map_clips(functools.partial(jobs.together, {str(marks)!r}, jobs.for_ever), range(2)))"""
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, stderr=subprocess.PIPE) as parent:
        wait_for(marks / "begun")
        parent.kill()
        assert parent.communicate(timeout=60)[1] == b""  # the pipe closes when the worker has ended too
    assert (marks / "tidied").exists()


def test_results_are_the_same_at_any_thread_count(walk, tmp_path, sent):
    for threads in (1, 2, 5):
        with parallel.limit_threads(threads):
            dotsrs.track_batch([walk, walk], tmp_path / str(threads), masks=True, video=True, format="coco")
    for name in ("tracks.jsonl", "coco.json", "overlay.mp4"):
        assert len({path.read_bytes() for path in tmp_path.rglob(name)}) == 1
    assert len(sent) == 2


def test_a_worker_predicts_the_same(demo, cli, sent):
    ending = cli("predict", demo / "things.model", *[demo / "unknown.mp4"] * 2, "--json")
    here, there = ending.out.splitlines()
    assert (ending.status, here, len(sent)) == (0, there, 1)


def test_any_path_like_input_reaches_a_worker(tmp_path, sent):
    (tmp_path / "a.mp4").write_text("abc")
    assert list(parallel.map_clips(os.path.getsize, list(os.scandir(tmp_path)) * 2)) == [3, 3]
    assert len(sent) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/fd")
def test_a_path_to_an_open_file_stays_in_this_process(walk, tmp_path, sent):
    with walk.open("rb") as file:
        outcomes = dotsrs.track_batch([f"/dev/fd/{file.fileno()}"] * 2, tmp_path, end=0.2)
    assert [outcome.status for outcome in outcomes] == ["done"] * 2


def test_a_worker_starts_beside_files_with_pythons_own_names(tmp_path, monkeypatch, sent):
    for name in ("sitecustomize.py", "signal.py"):
        (tmp_path / name).write_text("import os; os._exit(3)")
    monkeypatch.syspath_prepend(tmp_path)
    assert (list(parallel.map_clips(abs, [-1, -2])), len(sent)) == ([1, 2], 1)


def test_a_python_error_that_ends_a_worker_shows_in_its_status(jobs, in_a_worker):
    assert str(in_a_worker(jobs.unpicklable)).endswith("the status 1")


def test_a_watchers_error_is_not_a_lost_worker(jobs, in_a_worker):
    raised = []

    def watcher(progress):
        if progress.frames and not raised:
            raised.append(ValueError("mine"))
            raise raised[0]

    with parallel.watch(watcher), pytest.raises(ValueError, match="mine"):
        in_a_worker(jobs.chatter)


def test_work_that_is_left_open_ends_with_python(jobs, marks, tmp_path):
    program = f"""if True:
        import functools, os, time, jobs
        os.environ["PARENT"] = str(os.getpid())
        jobs.cv2.setNumThreads(2)
        left = jobs.parallel.map_clips(functools.partial(jobs.together, {str(marks)!r}, jobs.for_ever), range(2))
        next(left)
        while not os.path.exists({str(marks / "begun")!r}):
            time.sleep(0.005)"""
    ending = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, timeout=60)
    assert (ending.returncode, ending.stderr) == (0, b"")
    assert (marks / "tidied").exists()


@pytest.mark.parametrize("threads", [1, 2])
def test_reading_stops_once_it_is_abandoned_though_it_gives_no_frame(walk, threads):
    def abandoned(share, frames):
        assert share is None  # the progress that is shown stays
        raise CancelledError

    with (
        parallel.limit_threads(threads),
        dotsrs.video.read(walk, start=1) as video,
        parallel.progress.listening(abandoned),
        pytest.raises(CancelledError),
    ):
        next(video)


def test_a_job_keeps_its_paths_when_the_folder_changes(walk, tmp_path, monkeypatch):
    monkeypatch.setattr("dotsrs.tracking.backlog.WHOLE_PIXELS", 0)
    monkeypatch.chdir(tmp_path)
    shutil.copy(walk, "a.mp4")
    (tmp_path / "other").mkdir()
    frames = dotsrs.track("a.mp4", pictures=True, min_duration=0.5)
    with parallel.limit_threads(1):
        first, second, missing = dotsrs.track_batch(
            ["a.mp4", "a.mp4", "b.mp4"],
            "runs",
            end=0.2,
            report="r.html",
            on_outcome=lambda _: os.chdir(tmp_path / "other"),
        )
    assert (str(first.folder.parent), second.summary["source"]) == ("runs", "a.mp4")
    assert missing.error == "b.mp4: no such file or folder"
    assert (len(list(tmp_path.glob("runs/*/summary.json"))), list(tmp_path.glob("other/*"))) == (2, [])
    assert [frame.picture.index for frame in frames] == list(range(30))


def test_batches_run_on_the_users_threads(walk, tmp_path):
    before = cv2.getNumThreads()
    with ThreadPoolExecutor() as pool:
        batches = pool.map(lambda name: dotsrs.track_batch([walk, walk], tmp_path / name, end=0.4), "abc", timeout=60)
        assert [outcome.status for batch in batches for outcome in batch] == ["done"] * 6
    assert cv2.getNumThreads() == before


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_a_batch_runs_in_a_worker_process(method, walk, tmp_path):
    with parallel.limit_threads(4):
        cv2.GaussianBlur(np.zeros((2000, 2000), np.uint8), (9, 9), 0)  # starts OpenCV's threads
        with multiprocessing.get_context(method).Pool(1) as pool:
            outcomes = pool.apply_async(dotsrs.track_batch, ([walk] * 4, tmp_path), {"end": 0.2}).get(20)
    assert [outcome.status for outcome in outcomes] == ["done"] * 4
