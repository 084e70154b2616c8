"""What a user can count: the tracker on rendered scenes, with floors on its accuracy."""

import cv2
import numpy as np
import pytest

import dotsrs
from dotsrs.scenes import Animal, Camera, Car, Cover, Person, Scene

HAND_HELD = Camera(shake=1)
WALKER = Person([(0.25, 0.85), (0.75, 0.85)])


@pytest.mark.parametrize(
    "scene",
    [
        {"camera": Camera(pan=0.5)},
        {"camera": Camera(zoom=1.5, shake=0.5)},
        {"camera": Camera(shake=3)},
        {"camera": Camera(pan=0.4, shake=1), "parallax": True},
        {"camera": Camera(pan=-0.25, shake=1), "parallax": True, "backdrop": "park", "seed": 3},
        {"light": 0.5},
        {"light": 1.4, "camera": HAND_HELD, "noise": 5},
    ],
    ids=["pan", "zoom", "shake", "parallax", "parallax-left", "dusk", "noisy-dawn"],
)
def test_the_camera_and_the_light_make_no_object(run, scene):
    assert run(**scene).ids == set()


@pytest.mark.parametrize(
    ("scene", "floor"),
    [
        ({"actors": [WALKER], "camera": Camera(shake=1, pan=0.2, zoom=1.1)}, 0.7),
        ({"actors": [Person([(0.5, 0.85)], action="jump")]}, 0.55),
        ({"actors": [Person([(0.1, 0.8), (0.4, 0.8)]), Person([(0.4, 0.8), (0.7, 0.8)])]}, 0.7),
        ({"actors": [Person([(0.2, 0.8), (0.8, 0.8)]), Person([(0.8, 0.88), (0.2, 0.88)])]}, 0.65),
        ({"actors": [Person([(0.2, 0.85), (0.45, 0.85), (0.45, 0.85), (0.7, 0.85)])], "frames": 120}, 0.65),
        ({"actors": [WALKER], "occluder": 0.5}, 0.6),
        ({"actors": [Car([(0.2, 0.7), (0.8, 0.7)])], "occluder": 0.5}, 0.7),
        ({"actors": [Car([(0.8, 0.66), (0.4, 0.66)]), Animal([(0.5, 0.95), (0.85, 0.95)])]}, 0.7),
        ({"actors": [Cover([(0.45, 0.92), (0.55, 0.9)], height=0.85)], "size": (280, 240), "frames": 25}, 0.85),
    ],
    ids=["walk", "jump", "same-motion", "crossing", "pause", "hidden", "halved-by-a-tree", "car-and-dog", "close-up"],
)
def test_each_thing_is_one_object_with_one_id(run, scene, floor):
    result = run(**{"camera": HAND_HELD} | scene)
    assert result.ids == set(range(1, len(scene["actors"]) + 1))
    assert result.box >= floor
    assert result.identity >= 0.9


@pytest.mark.parametrize("seed", [3, 5])
def test_a_body_that_jumps_on_the_spot_is_one_object(run, seed):
    assert run(seed=seed, camera=HAND_HELD, actors=[Person([(0.5, 0.85)], action="jump")]).ids == {1}


def test_neighbours_that_jump_on_the_spot_are_two(run):
    assert run(camera=HAND_HELD, actors=[Person([(x, 0.85)], action="jump") for x in (0.4, 0.6)]).ids == {1, 2}


def pacing(x, step, y):
    return [(x + step * (turn % 2), y) for turn in range(6)]


@pytest.mark.parametrize(
    "actors",
    [
        [Car(pacing(0.25, 0.06, 0.8), height=0.15), Car(pacing(0.62, -0.06, 0.8), height=0.15)],
        [Cover(pacing(0.45, 0.06, 0.45), height=0.25), Cover(pacing(0.51, -0.06, 0.92), height=0.25)],
        [Person([(0.45, 0.85)], action="jump", height=0.45), Person([(0.58, 0.85)], action="jump", height=0.25)],
    ],
    ids=["cars", "one-above-the-other", "adult-and-child"],
)
def test_things_that_move_to_and_fro_near_each_other_stay_two(run, actors):
    assert {len(frame.objects) for frame in run((480, 270), 125, actors=actors).frames} == {2}


@pytest.mark.parametrize(("size", "frames"), [((160, 120), 25), ((241, 427), 25), ((1920, 1080), 12)])
def test_sizes_scale_with_the_picture(run, size, frames):
    result = run(size, frames, camera=HAND_HELD, actors=[Person([(0.45, 0.85), (0.45 + frames / 150, 0.85)])])
    assert result.ids == {1}
    assert result.box >= 0.6
    corners = np.array([[0, 0, 1], [*size, 1]]).T
    for truth, frame in zip(result.truths, result.frames, strict=True):
        found, true = frame.camera @ corners, truth.camera @ corners
        assert np.abs(found[:2] / found[2] - true[:2] / true[2]).max() < max(size) / 400


def test_an_object_is_reported_from_the_first_frame_to_the_last(run):
    assert all(len(frame.objects) == 1 for frame in run(frames=20, camera=HAND_HELD, actors=[WALKER]).frames)


def captioned(image):
    image[-40:] = cv2.resize(Cover.still(5), (image.shape[1], 40), interpolation=cv2.INTER_AREA)
    return image


@pytest.mark.parametrize("edit", [np.asarray, captioned, lambda image: image // 3], ids=["plain", "caption", "dark"])
def test_no_id_crosses_a_cut(edit):
    tracker, walker = dotsrs.Tracker(), Person([(0.25, 0.7), (0.75, 0.7)], height=0.45)
    shots = [Scene((320, 180), 40, seed=n, backdrop=kind, actors=[walker]) for n, kind in enumerate(["street", "park"])]
    first, second = ([tracker.update(edit(truth.image)) for truth in shot] for shot in shots)
    assert [frame.index for frame in first + second if frame.starts_shot] == [0, 40]
    assert np.array_equal(second[0].camera, np.eye(3))
    assert [shot[-1].objects.ids.tolist() for shot in (first, second)] == [[1], [2]]


def test_an_id_survives_the_light_being_switched():
    tracker = dotsrs.Tracker()
    scene = Scene((320, 180), 50, actors=[WALKER])
    frames = [tracker.update(truth.image // (2 if truth.index >= 25 else 1)) for truth in scene]
    assert {tuple(frame.objects.ids) for frame in frames[15:]} == {(1,)}


def test_a_lamp_that_is_lit_does_not_stay_an_object():
    tracker, images = dotsrs.Tracker(), [truth.image for truth in Scene((320, 180), 45)]
    for image in images[20:]:
        image[60:100, 100:140] = cv2.add(image[60:100, 100:140], (60, 60, 60, 0))
    counts = [len(tracker.update(image).objects) for image in images]
    assert not any(counts[30:])


def test_a_thing_that_spans_a_slow_pan_is_not_taken_for_parallax():
    tracker, tall = dotsrs.Tracker(), Cover([(0.6, 1.1), (0.35, 1.1)], height=1.2)
    frames = [tracker.update(truth.image) for truth in Scene((320, 180), 40, camera=Camera(pan=0.03), actors=[tall])]
    assert {tuple(frame.objects.ids) for frame in frames[10:]} == {(1,)}


def test_flicker_leaves_an_object_its_points():
    tracker, scene = dotsrs.Tracker(), Scene((320, 180), 30, actors=[Cover([(0.3, 0.8), (0.6, 0.8)], height=0.4)])
    frames = [tracker.update(cv2.convertScaleAbs(truth.image, alpha=0.8 + truth.index % 2 / 6)) for truth in scene]
    assert min((frame.points.objects == 1).sum() for frame in frames[10:]) > 30


def test_a_pan_between_black_bars_is_a_pan():
    tracker = dotsrs.Tracker()
    for truth in Scene((136, 240), 25, camera=Camera(pan=0.5)):
        frame = tracker.update(cv2.copyMakeBorder(truth.image, 0, 0, 146, 146, cv2.BORDER_CONSTANT))
        assert len(frame.objects) == 0
    assert (frame.camera @ [214, 120, 1])[0] / (frame.camera @ [214, 120, 1])[2] - 214 == pytest.approx(
        truth.camera[0, 2], abs=0.2
    )


def test_a_featureless_scene_is_one_shot():
    tracker = dotsrs.Tracker()
    assert [tracker.update(np.full((90, 120), 200, np.uint8)).starts_shot for _ in range(3)] == [True, False, False]


def test_time_lapse_gives_one_object(run):
    assert run((240, 136), 30, rate=1, actors=[Person([(0.3, 0.9), (0.6, 0.9)], height=0.6)]).ids == {1}


def test_a_fixed_segment_is_handed_on_to_the_next_object(run):
    left, right = (-0.3, 0.8), (1.3, 0.8)
    actors = [Cover([(0.3, 0.8), left, left], height=0.5), Cover([right, right, (0.6, 0.6)], height=0.5)]
    assert run(actors=actors, options={"segments": 2}).frames[-1].segments.background.tolist() == [True, False]


def test_a_thing_on_a_blank_ground_is_not_taken_for_the_background():
    tracker, thing = dotsrs.Tracker(), cv2.resize(Cover.still(1), (30, 40), interpolation=cv2.INTER_AREA)
    for x in range(60, 210, 3):
        image = np.full((180, 320, 3), 230, np.uint8)
        image[70:110, x : x + 30] = thing
        frame = tracker.update(image)
    assert np.array_equal(frame.camera, np.eye(3))
    assert frame.objects.boxes == pytest.approx(np.array([[x, 70, x + 30, 110]]), abs=4)


def test_a_caption_does_not_make_a_blank_ground_follow_the_thing():
    tracker, thing = dotsrs.Tracker(), cv2.resize(Cover.still(1), (70, 100), interpolation=cv2.INTER_AREA)
    ground = cv2.putText(np.full((180, 320, 3), 230, np.uint8), "camera 2", (4, 174), 0, 0.4, (0, 0, 0))
    for x in range(60, 210, 3):
        image = ground.copy()
        image[40:140, x : x + 70] = thing
        frame = tracker.update(image)
        assert (frame.objects.boxes[:, 0] > x - 25).all(), "where it stood at first stays a part of it"
    assert np.array_equal(frame.camera, np.eye(3))
    assert frame.objects.boxes == pytest.approx(np.array([[x, 40, x + 70, 140]]), abs=4)


@pytest.mark.parametrize("segments", [2, 3, 5])
def test_a_fixed_number_of_segments_allows_one_object_fewer(run, segments):
    actors = [Car([(0.8, 0.66), (0.6, 0.66)]), Person([(0.1, 0.9), (0.3, 0.9)]), Animal([(0.6, 0.97), (0.8, 0.97)])]
    for frame in run(frames=20, camera=HAND_HELD, actors=actors, options={"segments": segments}).frames[1:]:
        assert (len(frame.segments), len(frame.objects)) == (segments, min(3, segments - 1))


def test_the_number_of_segments_follows_the_scene(run):
    frames = run(actors=[Cover([(0.3, 0.8), (0.3, 0.8), (0.6, 0.8)], height=0.5)], noise=0).frames
    assert len(frames[0].segments) == 0
    assert len(frames[50].segments) > len(frames[10].segments) >= 1


def test_points_compositions_and_segments_describe_the_motion(run):
    result = run((856, 480), 20, camera=Camera(pan=0.05), actors=[Cover([(0.4, 0.8), (0.55, 0.8)], height=0.5)])
    frame, truths = result.frames[10], result.truths
    step = (truths[10].boxes - truths[9].boxes).reshape(2, 2).mean(0)
    for dots in (frame.points, frame.compositions):
        own = dots[dots.objects == 1]
        x, y = own.positions.round().astype(int).T
        assert truths[10].mask[y, x].mean() > 0.8
        assert np.median(own.flows, axis=0) == pytest.approx(step, abs=1)
        assert np.median(dots.flows[dots.objects == 0], axis=0) == pytest.approx(truths[10].camera[:2, 2], abs=0.2)
        assert set(dots.segments) <= set(frame.segments.ids)
    assert np.isin(frame.compositions.ids, result.frames[5].compositions.ids).mean() > 0.7
    main = frame.segments[frame.segments.ids == np.bincount(own.segments).argmax()]
    assert not main.background[0]
    assert (main.motions[0] @ [*main.centers[0], 1])[:2] - main.centers[0] == pytest.approx(step, abs=1)
