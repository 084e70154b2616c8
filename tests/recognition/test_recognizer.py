import shutil
import weakref
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import dotsrs
from dotsrs import Recognizer
from dotsrs.parallel import limit_threads
from dotsrs.recognition import describe, descriptions
from dotsrs.recognition.cues import CUES, SETS
from dotsrs.scenes import Camera, Car, Person, Scene
from dotsrs.video import Picture

KINDS = ["animal", "car", "person"]
PLAIN_CUES = sorted(set(CUES) - set(SETS["embedding"]))


@pytest.fixture(scope="module")
def described(training, unseen):
    return describe(training[0], PLAIN_CUES), describe(unseen, PLAIN_CUES)


@pytest.fixture
def tracked(monkeypatch):
    """The videos that are tracked during a test."""
    videos = []
    monkeypatch.setattr(
        descriptions, "track", lambda video, **options: videos.append(Path(video)) or dotsrs.track(video, **options)
    )
    with limit_threads(1):  # so that no worker process does it unseen
        yield videos


def test_it_names_clips_that_it_has_not_seen(recognizer, unseen):
    assert recognizer.classes_.tolist() == recognizer.predict(unseen).tolist() == KINDS
    probabilities = recognizer.predict_proba(unseen)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert probabilities.diagonal().min() > 0.6


@pytest.mark.parametrize("cue", PLAIN_CUES)
def test_each_cue_learns_and_decides_the_same_after_loading(cue, described, training, tmp_path):
    model = Recognizer([cue]).fit(described[0], training[1])
    assert model.score(described[0], training[1]) > 0.75
    model.save(tmp_path / "model")
    loaded = Recognizer.load(tmp_path / "model")
    assert loaded.get_params() == model.get_params()
    assert np.array_equal(loaded.predict_proba(described[1]), model.predict_proba(described[1]))


def test_the_papers_combined_model_names_new_clips(described, training):
    assert Recognizer("shape, Appearance").fit(described[0], training[1]).predict(described[1]).tolist() == KINDS


def test_a_cue_of_noise_gets_next_to_no_weight(described, training):
    rng = np.random.default_rng(0)
    clips = [
        replace(clip, features={**clip.features, "travel": {0: (rng.normal(size=(1, 6)),)}}) for clip in described[0]
    ]
    model = Recognizer(["texture", "travel"]).fit(clips, training[1])
    assert model.weights_["travel"] < model.weights_["texture"] / 3


def test_a_cue_without_weight_is_not_measured_again(described, training, tmp_path):
    misleading = [{0: (np.float32([[(number + number // 3) % 3]]),)} for number in range(9)]
    clips = [
        replace(clip, features={**clip.features, "travel": travel})
        for clip, travel in zip(described[0], misleading, strict=True)
    ]
    Recognizer("texture,travel").fit(clips, training[1]).save(tmp_path / "model")
    model = Recognizer.load(tmp_path / "model")
    assert model.weights_["travel"] == 0
    bare = [replace(clip, features={"texture": clip.features["texture"]}) for clip in described[1]]
    assert model.predict(bare).tolist() == KINDS


def test_copies_in_one_group_do_not_vouch_for_each_other(described):
    clips, groups = [clip for clip in described[0] for _ in range(2)], np.repeat(range(9), 2)
    meaningless = groups % 3
    apart, together = (Recognizer("texture").fit(clips, meaningless, groups=given) for given in (None, groups))
    assert together.weights_["texture"] < 0.1 < 0.5 < apart.weights_["texture"]


def test_direction_is_learned_where_it_is_the_label(described, training, unseen):
    ways = ["left" if int(video.stem) % 2 else "right" for video in training[0]]
    assert Recognizer().fit(described[0], ways).predict(unseen).tolist() == ["left"] * 3


def test_actions_are_told_apart_at_another_frame_rate(tmp_path):
    def clip(action, seed, rate):
        person = Person([(0.45 + seed / 30, 0.9)], height=0.55, action=action)
        return Scene((128, 100), rate, rate, seed, actors=[person]).write(tmp_path / f"{action}{seed}.mp4")

    actions = ["jump", "wave"]
    model = Recognizer().fit([clip(action, seed, 25) for seed in range(3) for action in actions], actions * 3)
    assert model.predict([clip("jump", 4, 50), clip("wave", 5, 15)]).tolist() == actions


def test_a_clip_in_which_nothing_moves_gets_no_label(recognizer, footage, unseen, caplog):
    videos = [footage / "empty.mp4", unseen[1]]
    assert recognizer.predict(videos).tolist() == ["", "car"]
    assert "empty.mp4: nothing moves" in caplog.text
    assert recognizer.predict_proba(videos)[0] == pytest.approx(1 / 3)
    assert recognizer.score(videos, ["animal", "car"]) == 0.5


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("names", [["animal", "car", "person"], [0, 1, 2], [-1, 1, 2]])
def test_named_scorers_count_no_label_as_an_error(training, footage, names):
    videos = [*training[0], footage / "empty.mp4"]
    labels = [*np.take(names, np.unique(training[1], return_inverse=True)[1]), names[0]]
    split = [(np.arange(len(videos) - 1), [len(videos) - 1])]
    scorers = ["accuracy", "balanced_accuracy", "f1_macro"]
    scores = model_selection.cross_validate(Recognizer("travel"), videos, labels, scoring=scorers, cv=split)
    assert [scores[f"test_{scorer}"].item() for scorer in scorers] == [0, 0, 0]


def test_motion_that_the_tracker_makes_no_object_of_is_still_described(unseen):
    frames = (replace(frame, objects=frame.objects[:0]) for frame in dotsrs.track(unseen[1], pictures=True))
    clip = descriptions.describe_frames("car", frames, "travel")
    assert clip.moves
    assert not clip.has_object


@pytest.mark.parametrize("name", ["WalkingWithDog_g10_c01", "WalkingWithDog_g14_c01", "Diving_g22_c04"])
def test_slow_and_distant_motion_counts(data, name):
    assert describe(data.glob(f"ucf9/*/v_{name}.mp4"), "travel")[0].moves


@pytest.mark.parametrize(
    "scene",
    [{"camera": Camera(shake=3), "noise": 8}, {"camera": Camera(pan=0.4, zoom=1.3)}, {"light": 0.5, "noise": 5}],
    ids=["shake", "pan", "dusk"],
)
def test_the_camera_and_the_light_are_not_motion(scene, tmp_path):
    assert not describe([Scene((240, 136), 40, **scene).write(tmp_path / "empty.mp4")], "travel")[0].moves


def test_what_was_described_earlier_does_not_change_a_description(unseen, tmp_path):
    video = shutil.copy(unseen[0], tmp_path)
    frames = [describe([video], cues)[0].frames for cues in ("shape,travel", "travel", "shape")]
    assert frames == [21, 11, 21]


def test_a_glitch_is_not_motion(make_frame):
    spotted = Picture.from_array(np.pad(np.full((9, 9), 255, np.uint8), [(50, 61), (70, 81)], constant_values=100))
    frames = (make_frame(index, **{"picture": spotted} if index == 9 else {}) for index in range(30))
    assert not descriptions.describe_frames("glitch", frames, "travel").moves


def test_training_says_which_clips_had_no_object(training, footage, caplog):
    empty = footage / "empty.mp4"
    Recognizer("travel").fit([*training[0], empty], [*training[1], "car"])
    assert caplog.messages == [f"{empty}: nothing moves in it, so it is not trained on"]
    with pytest.raises(dotsrs.DatasetError, match="nothing moves in any clip of 'none'"):
        Recognizer("travel").fit([*training[0], empty, empty], [*training[1], "none", "none"])


def test_folds_share_one_run_of_the_tracker(training, tmp_path, tracked):
    videos = [shutil.copy(video, tmp_path / f"{number}.mp4") for number, video in enumerate(training[0])]
    assert cross_val_score(Recognizer(["limbs", "texture"]), videos, training[1], cv=3).mean() > 0.7
    search = GridSearchCV(Recognizer(), {"cues": ["limbs", "texture"]}, cv=3).fit(videos, training[1])
    assert search.best_score_ > 0.7
    assert sorted(tracked) == videos

    shutil.copy(videos[-1], videos[0])
    assert search.predict(videos[:1]).tolist() == ["person"]


def test_a_clone_on_more_threads_gives_the_same_model(recognizer, training, model_file, tmp_path):
    videos = [shutil.copy(video, tmp_path / f"{number}.mp4") for number, video in enumerate(training[0])]
    with limit_threads(3):
        clone(recognizer).fit(videos, np.array(training[1])).save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == model_file.read_bytes()


@pytest.mark.parametrize(
    ("cues", "labels", "message"),
    [
        ("default", "aaaa", "two labels or more"),
        ("default", "aaab", "just one of 'b'"),
        ("default", "aaAA", "only by case or spaces"),
        ("default", ["a", "a", "a ", "a "], "only by case or spaces"),
        ("default", "aab", "as many labels"),
        ("default", ["a", "a", None, None], "none missing"),
        ("default", [1, 1, np.nan, np.nan], "none missing"),
        ("shapes", "aabb", "no cue 'shapes'"),
        ([], "aabb", "at least one cue"),
        ("embedding=/no/such/folder", "aabb", "network cannot be loaded"),
    ],
)
def test_a_wrong_call_is_refused_before_the_work(cues, labels, message, training, tracked):
    with pytest.raises(dotsrs.ArgumentError, match=message):
        Recognizer(cues).fit(training[0][:4], labels)
    assert not tracked


def test_a_missing_file_is_refused_before_the_work(walk, tracked):
    with pytest.raises(dotsrs.VideoError, match=r"gone\.mp4"):
        Recognizer().fit([walk, walk, walk, "gone.mp4"], "aabb")
    assert not tracked


def test_it_must_be_fitted_first(walk):
    with pytest.raises(NotFittedError):
        Recognizer().predict([walk])


def test_objects_that_share_the_frame_get_their_own_labels(recognizer, tmp_path):
    actors = [Car([(0.2, 0.88), (0.4, 0.88)], height=0.25), Person([(0.9, 0.85), (0.75, 0.85)], height=0.5)]
    video = Scene((240, 100), 25, seed=7, camera=Camera(shake=0.5), actors=actors).write(tmp_path / "two.mp4")
    frames = list(recognizer.annotate(dotsrs.track(video, pictures=True)))
    assert [frame.index for frame in frames] == list(range(25))
    for frame in frames[2::10]:
        assert frame.objects.labels[frame.objects.centers[:, 0].argsort()].tolist() == ["car", "person"]
        assert frame.objects.confidences.min() > 0.5


def test_annotation_is_lazy_and_lets_go_of_frames(recognizer, make_frame):
    alive = weakref.WeakSet()

    def endless():
        for index in range(10**9):
            frame = make_frame(index, {1 + index // 40: (10, 10, 50, 60)} if index < 50 else {})
            alive.add(frame)
            yield frame

    assert max(len(alive) for _ in islice(recognizer.annotate(endless()), 200)) < 16


def test_annotation_gives_every_frame_of_a_damaged_video(recognizer, make_frame):
    def damaged():
        yield from (make_frame(index, {1: (10, 10, 50, 60)}, starts_shot=index in (0, 8)) for index in range(9))
        raise dotsrs.DamagedVideoError("cut short")

    frames = recognizer.annotate(damaged())
    assert all(frame.objects.labels[0] in KINDS for frame in islice(frames, 9))
    with pytest.raises(dotsrs.DamagedVideoError):
        next(frames)


def test_annotation_needs_pictures(recognizer, walk):
    with pytest.raises(dotsrs.ArgumentError, match="pictures=True"):
        list(recognizer.annotate(dotsrs.track(walk)))


def test_a_long_clip_is_described_by_few_glimpses_from_end_to_end(make_frame):
    frames = (make_frame(index, {1: (2, 2, 9, 9)}, size=(16, 12)) for index in range(1500))
    clip = descriptions.describe_frames("long", frames, "travel")
    assert clip.frames == clip.moving_frames == 1500
    assert list(clip.features["travel"]) == list(range(0, 499, 16))


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (900, 9)])
def test_every_cue_takes_one_frame_of_any_shape(size, make_frame, recognizer):
    clip = descriptions.describe_frames("odd", [make_frame(0, {1: (0, 0, *size)}, size=size)], PLAIN_CUES)
    assert recognizer.predict_proba([clip]).sum() == pytest.approx(1)


def test_the_embedding_names_new_clips_and_knows_its_network(training, unseen, tmp_path):
    hub = pytest.importorskip("huggingface_hub", reason="the extra [pretrained] is not installed")
    from safetensors.numpy import load_file, save_file

    from dotsrs.recognition import dinov2

    try:
        source = hub.snapshot_download("facebook/dinov2-small", allow_patterns=["config.json", "model.safetensors"])
    except OSError as error:
        pytest.skip(f"the network cannot be downloaded: {error}")
    folder = shutil.copytree(source, tmp_path / "network")
    chosen = [0, 1, 3, 4]
    Recognizer(f"embedding={folder}").fit(*(np.array(part)[chosen] for part in training)).save(tmp_path / "model")
    assert Recognizer.load(tmp_path / "model").predict(unseen[:2]).tolist() == KINDS[:2]

    weights = load_file(folder / "model.safetensors")
    save_file(weights | {"layernorm.weight": weights["layernorm.weight"] + 1}, folder / "model.safetensors")
    dinov2.load.cache_clear()
    with pytest.raises(dotsrs.StoredFileError, match="not the network that the model was trained with"):
        Recognizer.load(tmp_path / "model")
