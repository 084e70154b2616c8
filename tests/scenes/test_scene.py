from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

from dotsrs import ArgumentError
from dotsrs.scenes import Animal, Camera, Car, Cover, Person, Scene

ACROSS = [(0.2, 0.8), (0.8, 0.8)]
BUSY = Scene(
    (320, 180),
    frames=12,
    camera=Camera(shake=1, pan=0.1, zoom=1.1),
    actors=[Person(ACROSS), Car([(0.8, 0.9), (0.3, 0.9)]), Animal([(0.1, 0.65), (0.3, 0.65)])],
    parallax=True,
    occluder=0.6,
    shadows=True,
)


def difference(first, second):
    return cv2.absdiff(first, second).max(axis=2)


def test_the_seed_alone_decides_a_frame():
    in_order = list(BUSY)
    assert len(in_order) == len(BUSY) == 12
    assert np.array_equal(in_order[-1].image, replace(BUSY)[-1].image)
    assert difference(in_order[0].image, replace(BUSY, seed=1)[0].image).mean() > 15


@pytest.mark.parametrize("backdrop", ["street", "park"])
def test_a_scene_looks_the_same_at_every_size(backdrop):
    small, large = (replace(BUSY, size=size, backdrop=backdrop)[5] for size in [(320, 180), (1280, 720)])
    assert np.abs(large.boxes / 4 - small.boxes).max() <= 2
    assert difference(small.image, cv2.resize(large.image, (320, 180), interpolation=cv2.INTER_AREA)).mean() < 10


@pytest.mark.parametrize("camera", [Camera(shake=2), Camera(pan=-0.2), Camera(zoom=1.3), Camera(1, 0.2, 0.8)])
def test_the_camera_map_is_the_motion_that_the_pictures_show(camera):
    scene = Scene(frames=20, camera=camera)
    before, after = (cv2.cvtColor(scene[index].image, cv2.COLOR_BGR2GRAY) for index in (7, 8))
    points = cv2.goodFeaturesToTrack(before, 300, 0.01, 8)
    found = cv2.calcOpticalFlowPyrLK(before, after, points, None)[0]
    assert np.median(np.linalg.norm(found - points, axis=-1)) > 0.5
    assert np.median(np.linalg.norm(found - cv2.perspectiveTransform(points, scene[8].camera), axis=-1)) < 0.1
    assert np.array_equal(scene[0].camera, np.eye(3))


@pytest.mark.parametrize("kind", [Person, Car, Animal, Cover])
def test_mask_and_box_cover_what_an_actor_changes(kind):
    empty = Scene(frames=9)
    truth = replace(empty, actors=[kind(ACROSS)])[4]
    changed = difference(truth.image, empty[4].image) > 0
    assert changed[truth.mask == 1].mean() > 0.99
    assert not changed[cv2.dilate(truth.mask, np.ones((7, 7))) == 0].any()
    ys, xs = np.nonzero(truth.mask)
    assert truth.boxes.tolist() == [[xs.min(), ys.min(), xs.max() + 1, ys.max() + 1]]
    assert ys.max() - ys.min() == pytest.approx(kind.height * 270, rel=0.15)
    assert xs.mean() == pytest.approx(240, abs=8)


def test_shadows_darken_the_ground_and_stay_out_of_the_mask():
    scene = Scene(actors=[Person(ACROSS)])
    lit, shaded = scene[9], replace(scene, shadows=True)[9]
    assert np.array_equal(lit.mask, shaded.mask)
    assert (shaded.image <= lit.image).all()
    assert (difference(lit.image, shaded.image)[lit.mask == 0] > 20).sum() > 100


@pytest.mark.parametrize(("action", "rests"), [("walk", True), ("run", True), ("jump", False), ("wave", False)])
def test_a_repeated_place_is_a_pause(action, rests):
    path = [(0.8, 0.8), (0.5, 0.8), (0.5, 0.8), (0.2, 0.8)]
    scene = Scene((160, 120), 61, actors=[Person(path, action=action)], noise=0)
    assert np.array_equal(scene[25].image, scene[35].image) == rests
    assert not np.array_equal(scene[5].mask, scene[6].mask)


def test_the_lower_actor_passes_in_front():
    near, far = Person([(0.2, 0.85), (0.8, 0.85)]), Car([(0.8, 0.8), (0.2, 0.8)])
    assert np.array_equal(Scene(frames=3, actors=[near, far])[1].mask == 1, Scene(frames=3, actors=[near])[1].mask == 1)


def test_hidden_and_absent_actors_are_not_listed():
    actors = [Person([(0.2, 0.8), (0.5, 0.8), (9, 0.8)], height=0.12), Car([(0.8, 0.8)])]
    assert [truth.ids.tolist() for truth in Scene(frames=3, actors=actors, occluder=0.5)] == [[1, 2], [2], [2]]


def test_the_hedge_shifts_further_than_the_backdrop():
    before, after = (
        truth.image[..., 1].astype(float) for truth in Scene(frames=2, camera=Camera(pan=0.01), parallax=True)
    )
    far, near = (cv2.phaseCorrelate(before[rows], after[rows])[0][0] for rows in (slice(0, 200), slice(254, 270)))
    assert far == pytest.approx(-4.8, abs=0.5)
    assert near < 1.5 * far


def test_light_and_noise_have_the_stated_strength():
    first, last = Scene(frames=2, light=0.6)
    assert last.image.mean() / first.image.mean() == pytest.approx(0.6, abs=0.01)
    first, last = Scene(frames=2, noise=3)
    assert np.std(first.image.astype(float) - last.image) == pytest.approx(3 * 2**0.5, rel=0.05)


def test_a_cover_matches_its_own_still_and_no_other():
    sift = cv2.SIFT_create()
    truth = Scene(seed=4, actors=[Cover(ACROSS[::-1], seed=1)])[20]
    seen = sift.detectAndCompute(truth.image, truth.mask)[1]

    def matches(seed):
        pairs = cv2.BFMatcher().knnMatch(seen, sift.detectAndCompute(Cover.still(seed), None)[1], k=2)
        return sum(best.distance < 0.7 * second.distance for best, second in pairs)

    assert matches(1) > 50
    assert max(matches(0), matches(2)) < 10


@pytest.mark.parametrize("size", [(320, 180), (161, 121)])
def test_a_written_clip_decodes_to_the_scene(tmp_path, size):
    scene = replace(BUSY, size=size, rate=10)
    with av.open(scene.write(tmp_path / "new" / "clip.mp4")) as container:
        assert container.streams.video[0].codec_context.name == "h264"
        frames = list(container.decode(video=0))
    for frame, truth in zip(frames, scene, strict=True):
        assert frame.time == pytest.approx(truth.time)
        assert cv2.PSNR(frame.to_ndarray(format="bgr24"), truth.image) > 27


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Scene(frames=0), "frames"),
        (lambda: Scene(backdrop="moon"), "backdrop"),
        (lambda: Scene(actors=[Car(ACROSS)] * 256), "255 actors"),
        (lambda: Camera(zoom=0), "zoom"),
        (lambda: Person(ACROSS, action="fly"), "action"),
        (lambda: Car((0.5, 0.5)), "path"),
        (lambda: Car(ACROSS, height=0), "height"),
    ],
)
def test_a_wrong_setting_is_named(make, cause):
    with pytest.raises(ArgumentError, match=cause):
        make()
