import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_info

import dotsrs
from dotsrs import parallel


@pytest.mark.parametrize("threads", [1, 3])
def test_results_come_in_order_with_errors_among_them(threads):
    def work(number):
        time.sleep(0.01 * (5 - number))
        if number == 2:
            raise dotsrs.VideoError("two")
        return number

    shares = []
    with parallel.limit_threads(threads), parallel.watch(lambda progress: shares.append(progress.share)):
        assert [str(result) for result in parallel.map_clips(work, range(5))] == ["0", "1", "two", "3", "4"]
        with pytest.raises(ZeroDivisionError):
            list(parallel.map_clips(lambda number: 1 / number, range(5)))
        assert list(parallel.map_clips(work, [])) == []
    assert 1 in shares


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread"), cv2.error("std::bad_alloc")])
def test_a_clip_that_runs_out_of_memory_fails_by_itself(error):
    def work(name):
        if name == "huge.mp4":
            raise error
        return name

    huge, small = parallel.map_clips(work, ["huge.mp4", "small.mp4"])
    assert (str(huge), small) == ("huge.mp4: there is not enough memory for it", "small.mp4")


def test_clips_share_the_threads():
    together, before = threading.Barrier(2, timeout=10), cv2.getNumThreads()

    def work(_):
        together.wait()
        return max(cv2.getNumThreads(), *(pool["num_threads"] for pool in threadpool_info()))

    with parallel.limit_threads(2):
        assert list(parallel.map_clips(work, range(4))) == [1] * 4
        assert cv2.getNumThreads() == 2
    assert cv2.getNumThreads() == before


@pytest.mark.filterwarnings("error")
def test_closing_stops_the_work():
    running = set()

    def work(number):
        running.add(number)
        try:
            while number:
                parallel.tick(1, None)
                time.sleep(0.001)
        finally:
            running.remove(number)

    with parallel.limit_threads(2):
        results = parallel.map_clips(work, range(9))
        next(results)
        results.close()
    assert not running


def test_results_are_the_same_at_any_thread_count(walk, tmp_path):
    for threads in (1, 2, 5):
        with parallel.limit_threads(threads):
            dotsrs.track_batch([walk, walk], tmp_path / str(threads), masks=True, video=True, format="coco")
    for name in ("tracks.jsonl", "coco.json", "overlay.mp4"):
        assert len({path.read_bytes() for path in tmp_path.rglob(name)}) == 1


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
