import numpy as np
import pytest
from sklearn.svm import SVC

from dotsrs import ArgumentError, _native
from dotsrs.recognition import grids
from dotsrs.recognition.classifiers import SVM_COST, Svm


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def test_each_cell_holds_the_distance_to_the_nearest_dot(rng):
    dots = rng.uniform(-0.6, 0.6, (9, 2)).astype(np.float32)
    cells = np.stack(np.meshgrid(*[(np.arange(30) + 0.5) / 30 - 0.5] * 2), axis=-1)
    nearest = np.linalg.norm(cells[:, :, None] - dots, axis=3).min(axis=2)
    assert _native.distance_grid(dots, 30) == pytest.approx(nearest, abs=1e-6)


def test_the_directions_of_a_cell_add_up_to_its_mean_vector(rng):
    field = rng.normal(size=(13, 18, 2)).astype(np.float32)
    histograms = _native.direction_histograms(field[..., 0], field[..., 1], 4)
    means = (field[:12, :16] @ [1, 1j]).reshape(3, 4, 4, 4).mean(axis=(1, 3))
    assert histograms.min() >= 0
    assert histograms @ np.exp(2j * np.pi * np.arange(8) / 8) == pytest.approx(means, abs=1e-5)


def test_localized_histograms_see_an_edge_in_its_quarters():
    image = np.zeros((40, 40, 3), np.uint8)
    image[:, 23:] = (0, 0, 255)
    (histograms,) = _native.localized_histograms(image, np.array([[19.5, 19.5]], np.float32))
    flat, edge = [0, 0, 0, 0, 1, 0, 0, 0], [1, 0, 0, 0, 4 / 6, 0, 0, 2 / 6]
    assert histograms == pytest.approx([*flat, *edge, *flat, *edge, 0.75, 0.25, 0, 0, 0, 0, 0, 0])


def test_a_mirrored_grid_is_the_grid_of_the_mirrored_picture(rng):
    image, flows = rng.integers(0, 256, (16, 24, 3), np.uint8), rng.normal(size=(2, 16, 24, 2)).astype(np.float32)
    seen = [(image, flows), (image[:, ::-1].copy(), flows[:, :, ::-1] * np.float32([-1, 1]))]
    plain, turned = (
        [grids.gradients(i[..., 0].copy(), 4), grids.colours(i, 4), grids.flows(f, 4, 2), grids.boundaries(f, 4, 2)]
        for i, f in seen
    )
    for grid, other in zip(plain, turned, strict=True):
        assert grids.mirrored(grid) == pytest.approx(other, abs=1e-3)


def test_no_array_panics_the_core(rng):
    def odd(*shapes):
        values = np.float32([0, -3, 2.5, 1e38, -1e38, np.nan, np.inf])
        return rng.choice(values, shapes[rng.integers(len(shapes))])[:: rng.choice([1, -1, 2])]

    answers = 0
    for _ in range(200):
        dots, field = odd((0, 2), (5, 2), (5, 2), (5, 1), (2, 0)), odd((0, 0), (1, 9), (8, 8), (8, 8))
        image = np.zeros(rng.choice([(0, 4, 3), (1, 1, 3), (9, 7, 3), (4, 4, 1)]), np.uint8)[:, ::-1]
        calls = [
            (_native.distance_grid, dots, rng.choice([0, 1, 30])),
            (_native.localized_histograms, image, dots),
            (_native.direction_histograms, field, field.T, rng.choice([0, 1, 3, 2**62])),
        ]
        for kernel, *arguments in calls:
            try:
                answers += isinstance(kernel(*arguments), np.ndarray)
            except ArgumentError as error:
                assert "shape" in str(error) or "range" in str(error)  # noqa: PT017
    assert answers > 100


@pytest.mark.parametrize("classes", [2, 3, 6])
def test_the_matrix_product_decides_as_scikit_learn_does(classes):
    rng = np.random.default_rng(classes)
    labels = rng.integers(classes, size=200)
    rows = (50 + rng.normal(size=(200, 8)) + 2 * rng.normal(size=(classes, 8))[labels]).astype(np.float32)
    svm = Svm.fit(rows[:150], labels[:150])
    svc = SVC(C=SVM_COST, gamma=float(svm.scale[0] ** 2), class_weight="balanced", decision_function_shape="ovo")
    decisions = svc.fit(rows[:150], labels[:150]).decision_function(rows[150:]).reshape(50, -1)
    assert svm.decisions(rows[150:]) == pytest.approx(-decisions if classes == 2 else decisions, abs=0.01)
    assert np.mean(svm.evidence(rows[150:]).argmax(axis=1) == labels[150:]) > 0.9
