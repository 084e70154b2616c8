import pytest

from dotsrs.scenes import Animal, Camera, Car, Person, Scene

KINDS = {"animal": (Animal, 0.28), "car": (Car, 0.25), "person": (Person, 0.5)}


def render(path, kind, seed, frames=22):
    actor, height = KINDS[kind]
    way = [(0.35, 0.85), (0.6, 0.88)][:: (-1) ** seed]
    return Scene((176, 100), frames, seed=seed, camera=Camera(shake=0.5), actors=[actor(way, height=height)]).write(
        path
    )


@pytest.fixture(scope="session")
def footage(tmp_path_factory):
    """Three labels, with three clips each in `train` and one in `test`; `empty.mp4`. Do not change the files."""
    folder = tmp_path_factory.mktemp("footage")
    for number, kind in enumerate(KINDS):
        for clip, part in enumerate(["train"] * 3 + ["test"]):
            render(folder / part / kind / f"{clip}.mp4", kind, 10 * number + clip)
    Scene((176, 100), 22, camera=Camera(shake=1, pan=0.1), noise=5, light=0.8).write(folder / "empty.mp4")
    return folder


@pytest.fixture(scope="session")
def training(footage):
    """Videos and their labels."""
    videos = sorted(footage.glob("train/*/*"))
    return videos, [video.parent.name for video in videos]


@pytest.fixture(scope="session")
def unseen(footage):
    """An animal, a car and a person."""
    return sorted(footage.glob("test/*/*"))


@pytest.fixture(scope="session")
def recognizer(training):
    from dotsrs import Recognizer

    return Recognizer().fit(*training)


@pytest.fixture(scope="session")
def model_file(recognizer, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "kinds.model"
    recognizer.save(path)
    return path
