"""The figures of docs/recognition.md.

python benches/recognition.py accuracy [SET...]    each model's rates
python benches/recognition.py svm                  the SVM's decision beside scikit-learn's
"""

import argparse
import timeit
from importlib.util import find_spec

import numpy as np
from real_data import DATA
from sklearn.svm import SVC

from dotsrs.datasets import load_dataset
from dotsrs.recognition import cross_validate, describe
from dotsrs.recognition.classifiers import SVM_COST, Svm

SETS = ["weizmann-silhouettes", "ucf9", "categories"]
PAPERS_MODELS = ["bag-of-parts", "motion", "bag-of-compositions", "shape", "appearance", "shape,appearance"]
OUR_MODELS = ["dynamics", "default", *(["default,embedding"] if find_spec("huggingface_hub") else [])]


def accuracy(sets: list[str]) -> None:
    for name in sets:
        examples = load_dataset(DATA / name / "labels.csv")
        print(f"\n| cues, {name} | per video | per frame | clips with no label |\n|---|---|---|---|")
        for models in (OUR_MODELS, PAPERS_MODELS):  # apart, as the paper's have more frames tracked
            clips = describe([example.path for example in examples], ",".join(models))
            still = sum(not clip.moves for clip in clips)
            for cues in models:
                result = cross_validate(list(zip(examples, clips, strict=True)), cues)
                print(f"| `{cues}` | {result.per_video:.3f} | {result.per_frame:.3f} | {still} |", flush=True)


def svm(_: list[str]) -> None:
    rng = np.random.default_rng(0)
    labels = rng.integers(9, size=3000)
    rows = (rng.normal(size=(3000, 102)) + 0.2 * rng.normal(size=(9, 102))[labels]).astype(np.float32)
    ours = Svm.fit(rows[:2400], labels[:2400])
    theirs = SVC(C=SVM_COST, gamma=float(ours.scale[0] ** 2), class_weight="balanced", decision_function_shape="ovo")
    calls = ours.decisions, theirs.fit(rows[:2400], labels[:2400]).decision_function
    fast, slow = (min(timeit.repeat(lambda call=call: call(rows[2400:]), number=1, repeat=7)) for call in calls)
    gap = np.abs(calls[0](rows[2400:]) - calls[1](rows[2400:])).max()
    print(f"600 rows, {len(ours.support)} support vectors: {1e3 * fast:.1f} ms, SVC {1e3 * slow:.1f} ms")
    print(f"{slow / fast:.1f} times as fast; decisions differ by at most {gap:.1e}")


if __name__ == "__main__":
    benches = {bench.__name__: bench for bench in (accuracy, svm)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bench", choices=benches)
    parser.add_argument("sets", nargs="*", default=SETS, metavar="SET")
    options = parser.parse_args()
    benches[options.bench](options.sets)
