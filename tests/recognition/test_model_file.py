import pickle
from contextlib import suppress

import numpy as np
import pytest

from dotsrs import Recognizer, StoredFileError, storage
from dotsrs.recognition import describe
from dotsrs.recognition.model import Model


@pytest.fixture(scope="module")
def stored(training, tmp_path_factory):
    """The values and arrays of a model with each kind of codebook and classifier."""
    path = tmp_path_factory.mktemp("stored") / "model"
    cues = ["appearance", "trajectories", "travel"]
    clips = describe(training[0], cues)
    experts = {cue: Recognizer(cue).fit(clips, training[1]).model_.experts[cue] for cue in cues}
    Model(("animal", "car", "person"), dict.fromkeys(cues, 1.0), experts, 0).save(path)
    return storage.load(path, "model", 1)[1:]


def test_damaged_foreign_and_newer_files_are_named_as_such(model_file, stored, tmp_path):
    meta, arrays = stored
    whole = model_file.read_bytes()
    (tmp_path / "cut").write_bytes(whole[:-9])
    (tmp_path / "flipped").write_bytes(whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:])
    (tmp_path / "pickle").write_bytes(pickle.dumps(arrays))
    storage.save(tmp_path / "index", "index", 1, meta, arrays)
    storage.save(tmp_path / "newer", "model", 2, meta, arrays)
    storage.save(tmp_path / "cue", "model", 1, meta | {"cues": ["appearance", "smell", "travel"]}, arrays)
    causes = {"cut": "damaged", "flipped": "damaged", "pickle": "not a dotsrs model", "index": "'index' file"}
    for name, cause in (causes | {"newer": "newer release", "cue": "'smell' is from a newer release"}).items():
        with pytest.raises(StoredFileError, match=f"{name}: .*{cause}"):
            Recognizer.load(tmp_path / name)


@pytest.mark.parametrize(
    "change",
    [
        {"labels": ["a", "b"]},
        {"labels": ["a", "a", "b"]},
        {"labels": [[], None, {}]},
        {"labels": "abc"},
        {"cues": []},
        {"cues": [1, 2, 3]},
        {"cues": ["travel", "appearance", "trajectories"]},
        {"cues": ["appearance=x", "trajectories", "travel"]},
        {"seed": None},
    ],
    ids=str,
)
def test_values_that_do_not_fit_are_refused(change, stored, tmp_path):
    storage.save(tmp_path / "model", "model", 1, stored[0] | change, stored[1])
    with pytest.raises(StoredFileError):
        Recognizer.load(tmp_path / "model")


def test_a_model_with_any_array_changed_is_refused_or_gives_probabilities(stored, unseen, tmp_path):
    meta, arrays = stored
    clips, loaded = describe(unseen[:1], meta["cues"]), 0
    changes = [
        lambda array: array[:-1],
        lambda array: array[..., :1],
        lambda array: array[None],
        lambda array: array.astype(np.int32),
        lambda array: array * np.nan,
        lambda array: np.full_like(array, 3e38),
        np.negative,
        np.zeros_like,
    ]
    for name, array in arrays.items():
        others = {key: value for key, value in arrays.items() if key != name}
        for changed in [others, *(others | {name: change(array)} for change in changes)]:
            storage.save(tmp_path / "model", "model", 1, meta, changed)
            with suppress(StoredFileError):
                assert Recognizer.load(tmp_path / "model").predict_proba(clips).sum() == pytest.approx(1), name
                loaded += 1
    assert 0 < loaded < len(arrays) * len(changes) / 2
