"""From described clips and their labels to a model."""

import logging
import warnings
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.random import Generator

from dotsrs.arrays import Doubles, Floats, Ints
from dotsrs.datasets import check_spelling
from dotsrs.errors import DatasetError, VideoError
from dotsrs.parallel import thread_count
from dotsrs.recognition.classifiers import Classifier
from dotsrs.recognition.cue import Features
from dotsrs.recognition.cues import Names, cue_of, names_of
from dotsrs.recognition.descriptions import Description
from dotsrs.recognition.expert import Expert
from dotsrs.recognition.model import MOST_LABELS, NOTHING_MOVES, Label, Model

MOST_CLIPS = 10_000
MOST_ROWS = 2400
"""A classifier's time grows with the square of its rows, so clips share this many; each gives one at least."""
CODEBOOK_GLIMPSES = 400
CUES_AT_ONCE = 2
"""Each takes some 400 MB while it is trained."""
FOLDS = 5
WEIGHT_PENALTY = 0.3
"""Draws the cues' weights towards equal shares of 1, which keeps a model of few clips modest."""
LEAST_WEIGHT = 1e-3
"""What the cues share if none beats chance: the model then guesses, and its probabilities say so."""

_log = logging.getLogger(__name__)


def check_labels(labels: Sequence[Label], among: str = "") -> None:
    """Refuse labels that no model can be learned from."""
    counts = Counter(labels)
    check_spelling("labels", (label for label in counts if isinstance(label, str)))
    if len(counts) < 2:
        found = f"all have the label {labels[0]!r}" if counts else "there are none"
        raise DatasetError(f"training needs clips of two labels or more, and{among} {found}")
    if single := [repr(label) for label, count in counts.items() if count < 2]:
        raise DatasetError(f"each label needs two clips or more, and{among} there is just one of {', '.join(single)}")
    if len(counts) > MOST_LABELS or len(labels) > MOST_CLIPS:
        limit = f"{MOST_CLIPS} clips and {MOST_LABELS} labels"
        raise DatasetError(f"{len(labels)} clips with {len(counts)} labels are past the limit of {limit}")


def check_readable(labels: Sequence[Label], readable: Sequence[Label]) -> None:
    """Refuse to go on when unreadable files have left too few clips of a label."""
    counts = Counter(readable)
    if short := sorted({repr(label) for label in labels if counts[label] < 2}):
        raise VideoError(f"fewer than two clips of {', '.join(short)} can be read")


def train(
    clips: Sequence[Description], labels: Sequence[Label], groups: Sequence[Hashable], cues: Names = None, seed: int = 0
) -> Model:
    """Learn a model. Clips in which nothing moves are left out, with a warning; a group of None stands alone."""
    for clip in clips:
        if not clip.moves:
            _log.warning("%s: %s, so it is not trained on", clip.name, NOTHING_MOVES)
        elif not clip.has_object:
            _log.info("%s: no object was found in it, so what stirs there is trained on", clip.name)
    moving = [label for clip, label in zip(clips, labels, strict=True) if clip.moves]
    if lost := sorted(set(labels) - set(moving)):
        raise DatasetError(f"nothing moves in any clip of {', '.join(map(repr, lost))}, so there is nothing to learn")
    check_labels(moving, " among those in which something moves")
    return fit(clips, labels, groups, cues, seed)


def fit(
    clips: Sequence[Description], labels: Sequence[Label], groups: Sequence[Hashable], cues: Names, seed: int
) -> Model:
    """`train` without its checks, for any clips with motion under two labels."""
    import sklearn.cluster  # noqa: F401 (its thread pools must be loaded before they can be limited)
    from joblib import Parallel, delayed
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import ThreadpoolController

    kept = [place for place, clip in enumerate(clips) if clip.moves]
    classes = sorted({labels[place] for place in kept})
    targets = np.array([classes.index(labels[place]) for place in kept])
    folds = _deal(targets, [(place,) if groups[place] is None else groups[place] for place in kept])
    names, libraries = names_of(cues), ThreadpoolController()

    def train_expert(name: str) -> tuple[Expert, Doubles]:
        features = [list(clips[place].features[name].values()) for place in kept]
        with libraries.select(user_api="openmp").limit(limits=1):  # that limit is each thread's own
            return _train_expert(name, features, targets, folds, np.random.default_rng(seed))

    # Threads train a cue each, since sums that are split among them would depend on their number.
    # scikit-learn warns if a word of a codebook stands twice, which does no harm.
    with libraries.limit(limits=1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        trained = Parallel(min(thread_count(), CUES_AT_ONCE), backend="threading")(map(delayed(train_expert), names))
        experts, held_out = zip(*trained, strict=True)
        doubts = np.array([expert.cue.doubt for expert in experts])
        weights = dict(zip(names, _weigh(np.array(held_out), targets, doubts - doubts.min()).tolist(), strict=True))
    used = {name: expert for name, expert in zip(names, experts, strict=True) if weights[name]}
    return Model(tuple(classes), weights, used, seed)


def _deal(targets: Ints, groups: Sequence[Hashable]) -> Ints:
    """Each clip's fold. Groups are dealt out label by label, so that every fold has some of each."""
    places: dict[Hashable, int] = {}
    for clip in np.argsort(targets, kind="stable"):
        places.setdefault(groups[clip], len(places))
    return np.array([places[group] % FOLDS for group in groups])


def _train_expert(
    name: str, clips: list[list[Features]], targets: Ints, folds: Ints, rng: Generator
) -> tuple[Expert, Doubles]:
    """An expert, and the (clips, labels) scores of classifiers that had not seen the clip; NaN where there is none."""
    cue = cue_of(name)
    glimpses = [features for clip in clips for features in clip]
    codebook = cue.learn([glimpses[place] for place in rng.permutation(len(glimpses))[:CODEBOOK_GLIMPSES]], rng)
    share = max(1, MOST_ROWS // len(clips))
    samples = []
    for clip in clips:
        own = np.concatenate([cue.encode(features, codebook) for features in clip])
        samples.append(cue.classifier.sample(own if len(own) else np.zeros((1, own.shape[1]), np.float32), share, rng))

    def classifier(chosen: Ints) -> Classifier:
        some = [samples[clip].training for clip in chosen]
        ranks = np.unique(targets[chosen], return_inverse=True)[1]
        return cue.classifier.fit(np.concatenate(some), np.repeat(ranks, list(map(len, some))))

    scores = np.full((len(clips), targets.max() + 1), np.nan)
    for fold in np.unique(folds):
        if len(known := np.unique(targets[folds != fold])) > 1:
            blind, unseen = classifier(np.flatnonzero(folds != fold)), np.flatnonzero(folds == fold)
            evidence = np.array([blind.evidence(samples[clip].testing).mean(axis=0) for clip in unseen])
            scores[np.ix_(unseen, known)] = blind.scores(evidence)
    return Expert(cue, codebook, classifier(np.arange(len(clips)))), scores


def _weigh(scores: Doubles, targets: Ints, doubts: Doubles) -> Floats:
    """The weights under which the (cues, clips, labels) held-out scores make the true labels likeliest."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    truth = np.eye(scores.shape[2], dtype=bool)[targets]
    judged = ~np.isnan(scores[0][truth])
    known, truth, scores = ~np.isnan(scores[0, judged]), truth[judged], np.nan_to_num(scores[:, judged])
    even = np.full(len(scores), 1 / len(scores))

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        logs = log_softmax(np.where(known, np.tensordot(weights, scores, 1), -np.inf), axis=1)
        pull = WEIGHT_PENALTY * (weights - even)
        value = pull @ (weights - even) + doubts @ weights - logs[truth].sum()
        return value, 2 * pull + doubts + np.tensordot(scores, np.exp(logs) - truth, 2)

    best = minimize(loss, even, jac=True, bounds=[(0, None)] * len(even)).x if judged.any() else even
    return np.asarray(best if best.any() else LEAST_WEIGHT * even, np.float32)
