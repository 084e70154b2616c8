"""What is timed, each in a process of its own: `python -m benches.speed.calls NAME ARGUMENTS_AS_JSON`.

A call imports only what it needs. It may give a `note`, and the `seconds` and `frames` of the part that counts.
"""

import json
import os
import sys
import time
from pathlib import Path

GRABCUT_ROUNDS = 5
GRABCUT_FRAME = 15


def command(*arguments: str) -> None:
    from dotsrs._cli import main

    try:
        main(arguments)
    except SystemExit as ending:
        if ending.code:
            raise


def command_on_one_core(*arguments: str) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    command(*arguments, "--threads", "1")


def command_on_two_cores(*arguments: str) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    command(*arguments, "--threads", "2")


def imports(*modules: str) -> None:
    for module in modules:
        __import__(module)


def track(video: str, options: dict) -> None:
    import dotsrs

    for _ in dotsrs.track(video, **options):
        pass


def track_batch(videos: list[str], output: str, options: dict) -> None:
    import dotsrs

    if faults := [outcome.error for outcome in dotsrs.track_batch(videos, output, **options) if outcome.error]:
        sys.exit(faults[0])


def fit(table: str, model: str) -> None:
    import dotsrs
    from dotsrs.datasets import load_dataset

    examples = load_dataset(table)
    dotsrs.Recognizer().fit([e.path for e in examples], [e.label for e in examples]).save(model)


def predict(model: str, videos: list[str]) -> None:
    import dotsrs

    dotsrs.Recognizer.load(model).predict(videos)


def index(videos: list[str], path: str) -> None:
    import dotsrs

    built = dotsrs.Index()
    for video in videos:
        built.add(video)
    built.save(path)


def search(path: str, queries: list[str]) -> None:
    import dotsrs

    loaded = dotsrs.Index.load(path)
    for query in queries:
        loaded.search(query)


def match(path: str, query: str, exact: bool) -> dict:
    from benches.search import answers
    from dotsrs.search import Index, describe
    from dotsrs.search.matching import Refinements
    from dotsrs.search.table import Table

    loaded, clip = Index.load(path), describe(query)
    table = Table(loaded.clips, None) if exact else loaded.table()
    patches = sum(len(view.patches) for stored in loaded.clips for view in stored.views)
    seconds = min(_timed(answers, table, clip, {"default": Refinements()}) for _ in range(2))  # the first warms up
    return {"seconds": seconds, "note": f"{patches} patches"}


def load(kind: str, path: str) -> dict:
    import dotsrs

    return {"seconds": _timed(getattr(dotsrs, kind).load, path)}


def read_bytes(path: str) -> dict:
    return {"seconds": _timed(Path(path).read_bytes)}


def update(video: str, masks: bool) -> dict:
    import numpy as np

    import dotsrs
    from dotsrs.video import read

    with read(video) as source:
        tracker, images = dotsrs.Tracker(rate=source.rate, masks=masks), [picture.bgr() for picture in source]
    times = [_timed(tracker.update, image) for image in images]
    median, slow = 1e3 * np.percentile(times, [50, 99])
    note = f"median {median:.2f} ms, 99th percentile {slow:.2f} ms, {slow / median:.1f} times the median"
    return {"seconds": sum(times), "note": note}


def native_share(video: str, masks: bool) -> dict:
    """The CPU time in the core, from a profiled run, over that of all threads in a plain run."""
    from dotsrs import _native
    from dotsrs.parallel import limit_threads

    owners = {id(owner) for owner in (_native, *vars(_native).values()) if owner is _native or isinstance(owner, type)}
    inside = 0.0

    def watch(_frame: object, event: str, function: object) -> None:
        nonlocal inside
        if event.startswith("c_") and {id(function.__self__), id(type(function.__self__))} & owners:
            inside += -time.thread_time() if event == "c_call" else time.thread_time()

    with limit_threads(1):
        sys.setprofile(watch)
        track(video, {"masks": masks})
        sys.setprofile(None)
        began = time.process_time()
        seconds = _timed(track, video, {"masks": masks})
        return {"seconds": seconds, "note": f"{inside / (time.process_time() - began):.0%} of the CPU time in the core"}


def baseline(tools: str, videos: list[str]) -> None:
    sys.path.insert(0, tools)
    import baseline

    for video in videos:
        for _ in baseline.track(baseline.gray_frames(video)):
            pass


def decode(videos: list[str]) -> None:
    import av

    for video in videos:
        with av.open(video) as container:
            container.streams.video[0].thread_type = "AUTO"
            for _ in container.decode(video=0):
                pass


def mog2(video: str) -> None:
    import cv2

    capture, subtractor = cv2.VideoCapture(video), cv2.createBackgroundSubtractorMOG2()
    while (image := capture.read()[1]) is not None:
        cv2.connectedComponentsWithStats(cv2.compare(subtractor.apply(image), 255, cv2.CMP_EQ))


def cut(videos: list[str], grab: bool) -> dict:
    """Our masks of the start of each DAVIS clip, or grabCut's from our boxes in one frame. Both are scored on that."""
    import cv2
    import numpy as np

    import dotsrs

    seconds, count, overlaps = 0.0, 0, []
    for video in map(Path, videos):
        began = time.perf_counter()
        frames = list(dotsrs.track(video, masks=True, pictures=True, end=2))
        frame = frames[GRABCUT_FRAME]
        mask = frame.mask > 0
        if grab:
            image, began, mask = frame.picture.bgr(), time.perf_counter(), np.zeros_like(mask)
            for x0, y0, x1, y1 in frame.objects.boxes.astype(int).tolist():
                labels, *_ = cv2.grabCut(
                    image, None, (x0, y0, x1 - x0, y1 - y0), None, None, GRABCUT_ROUNDS, cv2.GC_INIT_WITH_RECT
                )
                mask |= labels == cv2.GC_PR_FGD
        seconds, count = seconds + time.perf_counter() - began, count + (1 if grab else len(frames))
        truth = cv2.imread(video.parents[1] / "masks" / video.stem / f"{frame.index:05}.png", cv2.IMREAD_GRAYSCALE) > 0
        overlaps.append((mask & truth).sum() / (mask | truth).sum())
    return {"seconds": seconds, "frames": count, "note": f"J {np.mean(overlaps):.2f}"}


def peak_megabytes(process: str) -> float:
    return int(Path("/proc", process, "status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def _timed(function, *arguments) -> float:
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


if __name__ == "__main__":
    figures = globals()[sys.argv[1]](*json.loads(sys.argv[2])) or {}
    print("\n" + json.dumps(figures | {"megabytes": peak_megabytes("self")}))
