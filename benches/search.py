"""The figures of docs/search.md, on `covers`.

python benches/search.py accuracy    one-shot error, retrieval and unknown objects, with the defaults
python benches/search.py table       one-shot error of each filter with each refinement
python benches/search.py million     a million patches, beside exact FAISS search
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from pathlib import Path

import numpy as np
from real_data import DATA

from dotsrs.datasets import load_dataset
from dotsrs.errors import DotsrsError
from dotsrs.parallel import limit_threads, map_clips
from dotsrs.search import Answer, Description, Index, describe
from dotsrs.search.answers import sum_up
from dotsrs.search.foreground import FILTERS, Filter, Region
from dotsrs.search.keyframes import keyframes
from dotsrs.search.matching import Refinements, match
from dotsrs.search.table import Table
from dotsrs.search.views import view_of
from dotsrs.video import find_clips, read

WORDS = 5000
RATIO = 0.8
FULL_SEARCH = {
    "votes": Refinements(1, False),
    "ratio": Refinements(RATIO, False),
    "constellation": Refinements(1, True),
    "both": Refinements(RATIO, True),
}
BY_WORDS = {"words": Refinements(1, False), "words, constellation": Refinements(1, True)}
SLOW_STEP = 4  # the other filters leave several times the patches, so with them only one place in four is indexed
MILLION = 1_000_000
DISTRACTORS = ("davis-train/videos", "bms/videos", "ucf9")
DISTRACTOR_STEP = 18  # frames; nearer ones would be near copies

PEAK_MEMORY = """
import atexit, re, sys
from dotsrs._cli import main
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr))
main()
"""


@dataclass(frozen=True)
class Cover:
    clip: Description
    label: str
    place: str


@cache
def covers(filter: Filter) -> list[Cover]:
    examples = load_dataset(DATA / "covers" / "labels.csv")
    found = []
    for example, clip in zip(
        examples, map_clips(partial(describe, filter=filter), [e.path for e in examples]), strict=True
    ):
        if isinstance(clip, DotsrsError):
            raise clip
        found.append(Cover(replace(clip, label=example.label), str(example.label), str(example.group)))
    return found


def index_of(clips: list[Cover], words: int | None = None) -> Index:
    index = Index(words=words)
    for cover in clips:
        index.add(cover.clip, cover.label)
    return index


def splits(filter: Filter) -> Iterator[tuple[list[Cover], list[Cover]]]:
    """For each place, its clips and all the others."""
    clips = covers(filter)
    for place in sorted({cover.place for cover in clips})[:: 1 if filter == "motion" else SLOW_STEP]:
        yield [c for c in clips if c.place == place], [c for c in clips if c.place != place]


def answers(table: Table, query: Description, settings: dict[str, Refinements]) -> dict[str, Answer]:
    """What `Index.search` gives with each setting. The neighbours are searched for once."""
    near = [(view, table.neighbours(view)) for view in query.views]
    return {
        name: sum_up(query, chain.from_iterable(match(v, n, table, setting) for v, n in near), 1)
        for name, setting in settings.items()
    }


def one_shot_errors(filter: Filter, settings: dict[str, Refinements], words: int | None = None) -> dict[str, float]:
    errors, decisions = Counter[str](), 0
    for indexed, queries in splits(filter):
        table = index_of(indexed, words).table()
        for query in queries:
            errors.update(
                name for name, said in answers(table, query.clip, settings).items() if said.label != query.label
            )
        decisions += len(queries)
    return {name: errors[name] / decisions for name in settings}


def retrieval(filter: Filter) -> tuple[float, int]:
    """The mean average precision, and the number of results that show another cover."""
    clips = covers(filter)
    index, precisions, wrong = index_of(clips), [], 0
    for query in clips:
        hits = [hit for hit in index.search(query.clip, top=len(clips)).results if hit.video != query.clip.name]
        right = np.array([hit.label == query.label for hit in hits], bool)
        relevant = sum(cover.label == query.label for cover in clips) - 1
        precisions.append((right.cumsum() / np.arange(1, len(hits) + 1))[right].sum() / relevant)
        wrong += int((~right).sum())
    return float(np.mean(precisions)), wrong


def unknown_share() -> float:
    """Half of the covers are indexed, from every place, and the others are the queries; then the other way round."""
    clips = covers("motion")
    labels, nulls = sorted({cover.label for cover in clips}), []
    for known in (labels[:6], labels[6:], labels[::2], labels[1::2]):
        index = index_of([cover for cover in clips if cover.label in known])
        nulls += [index.search(cover.clip).label is None for cover in clips if cover.label not in known]
    return float(np.mean(nulls))


def accuracy() -> None:
    default = {"default": Refinements()}
    print(f"one-shot error: {one_shot_errors('motion', default)['default']:.1%}")
    print(f"one-shot error, {WORDS} words: {one_shot_errors('motion', default, WORDS)['default']:.1%}")
    print(f"unknown objects that get null: {unknown_share():.1%}")
    for filter in ("motion", "none"):
        print(
            "retrieval, filter {}: mean average precision {:.3f}, {} wrong results".format(filter, *retrieval(filter))
        )


def table() -> None:
    print("| filter |", " | ".join([*FULL_SEARCH, *BY_WORDS]), "|")
    for filter in FILTERS:
        errors = one_shot_errors(filter, FULL_SEARCH) | one_shot_errors(filter, BY_WORDS, WORDS)
        print(f"| {filter} |", " | ".join(f"{error:.1%}" for error in errors.values()), "|")


def distractors() -> Iterator[Description]:
    """Whole frames of real footage, among them the very backdrops of `covers`."""
    for clip in find_clips([DATA / folder for folder in DISTRACTORS]):
        with read(clip.source, every=DISTRACTOR_STEP) as video:
            views = tuple(map(view_of, keyframes(map(Region.all_of, video))))
        yield Description(str(clip.source), "", "motion", True, tuple(view for view in views if len(view.patches)))


def million() -> None:
    indexed, queries = next(splits("motion"))
    index, others = index_of(indexed), distractors()
    while (patches := sum(len(view.patches) for clip in index.clips for view in clip.views)) < MILLION:
        index.add(clip := next(others), label=Path(clip.path).stem)
    print(f"{patches} patches in {len(index)} clips")

    with tempfile.TemporaryDirectory() as folder:
        index.save(path := Path(folder) / "index")
        command = [sys.executable, "-c", PEAK_MEMORY, "search", str(path), queries[0].clip.path]
        peak = int(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()[-1])
        print(f"file {path.stat().st_size / 1e6:.0f} MB, peak memory of `dotsrs search` {peak * 1024 / 1e6:.0f} MB")

    ours, exact = index.table(), Table(index.clips, None)

    def trial(table: Table, query: Cover) -> tuple[bool, float]:
        began = time.thread_time()
        said = answers(table, query.clip, {"default": Refinements()})["default"]
        return said.label == query.label, time.thread_time() - began

    wrong = [query for query in queries if not trial(ours, query)[0]]
    avoidable = sum(trial(exact, query)[0] for query in wrong)
    print(f"{len(wrong)} errors in {len(queries)} queries, of which exact search avoids {avoidable}")
    fast, slow = np.mean([[trial(table, query)[1] for table in (ours, exact)] for query in queries[::11]], axis=0)
    print(f"a query on one thread: {fast * 1e3:.0f} ms, exact {slow * 1e3:.0f} ms, {slow / fast:.0f} times as long")


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "table": table, "million": million}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="default: all of them")
    for name in parser.parse_args().parts or parts:
        with limit_threads(1) if name == "million" else nullcontext():
            parts[name]()
