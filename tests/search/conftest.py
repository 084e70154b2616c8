import cv2
import pytest

from dotsrs import Index
from dotsrs.scenes import Camera, Cover, Scene

HAND_HELD = Camera(shake=1)


@pytest.fixture(scope="session")
def showing():
    """A short scene in which a cover is moved through a place."""

    def scene(cover, place, camera=HAND_HELD):
        return Scene((320, 240), 12, seed=place, camera=camera, actors=[Cover([(0.4, 0.8), (0.55, 0.76)], seed=cover)])

    return scene


@pytest.fixture(scope="session")
def library(tmp_path_factory, showing):
    """Three covers in one place, a folder for each label."""
    folder = tmp_path_factory.mktemp("library")
    for cover, label in enumerate(["atlas", "bible", "comic"]):
        showing(cover, 0).write(folder / label / f"{label}.mp4")
    return folder


@pytest.fixture(scope="session")
def queries(tmp_path_factory, showing):
    """The atlas in another place and as a photo, and an unknown cover in the library's own place."""
    folder = tmp_path_factory.mktemp("queries")
    showing(0, 1).write(folder / "atlas.mp4")
    showing(7, 0).write(folder / "stranger.mp4")
    cv2.imwrite(str(folder / "atlas.png"), Cover.still(0))
    return folder


@pytest.fixture(scope="session")
def stored(tmp_path_factory, library):
    """The library's index file. Tests must not change it."""
    index, path = Index(), tmp_path_factory.mktemp("stored") / "library.index"
    for clip in sorted(library.glob("*/*.mp4")):
        index.add(clip, label=clip.stem)
    index.save(path)
    return path


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Small images of eight covers, which are quick to index."""
    folder = tmp_path_factory.mktemp("photos")
    paths = [folder / f"{seed}.png" for seed in range(8)]
    for seed, path in enumerate(paths):
        cv2.imwrite(str(path), Cover.still(seed, 140))
    return paths
