"""Grids of cells, each with histograms of directions or with colours: (rows, columns, histograms, bins)."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dotsrs import _native
from dotsrs.arrays import Bools, Floats, Image

DIRECTIONS = 8
FAINT_GRADIENT = 0.1
"""The mean bin of a block that is hardly more than noise, in gray levels over two pixels."""
CHROMA_GAIN = 3
"""Chroma varies that much less than luma, and a cell's deviation that much less than its mean."""

_MIRRORED = (DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS


def gradients(image: Image, cell: int) -> Floats:
    """HOG of a gray picture."""
    return _native.direction_histograms(*_slopes(image), cell)[:, :, None]


def flows(fields: Floats, cell: int, spans: int) -> Floats:
    """HOF of (steps, height, width, 2) flow, in so many spans of time."""
    return _in_spans(([_native.direction_histograms(field[..., 0], field[..., 1], cell)] for field in fields), spans)


def boundaries(fields: Floats, cell: int, spans: int) -> Floats:
    """MBH: the gradients of each component of flow, which a steady drift of the camera does not change."""

    def of(field: Floats) -> list[Floats]:
        across, down = _slopes(field)
        # With the axes of the first swapped, both mirror as any vector does.
        pairs = (down[..., 0], across[..., 0]), (across[..., 1], down[..., 1])
        return [_native.direction_histograms(xs, ys, cell) for xs, ys in pairs]

    return _in_spans(map(of, fields), spans)


def colours(image: Image, cell: int) -> Floats:
    """The mean and the deviation of luma and chroma in a BGR picture."""
    rows, columns = image.shape[0] // cell, image.shape[1] // cell
    pixels = cv2.cvtColor(image[: rows * cell, : columns * cell], cv2.COLOR_BGR2YCrCb).astype(np.float32) / 255 - 0.5
    means, squares = (cv2.resize(part, (columns, rows), interpolation=cv2.INTER_AREA) for part in (pixels, pixels**2))
    deviations = CHROMA_GAIN * np.sqrt(np.maximum(squares - means**2, 0))
    return np.asarray(np.stack([means, deviations], axis=2) * [1, CHROMA_GAIN, CHROMA_GAIN], np.float32)


def compact(*grids: Floats) -> tuple[NDArray[np.float16], ...]:
    return tuple(np.minimum(grid, np.finfo(np.float16).max).astype(np.float16) for grid in grids)


def halved(grid: NDArray[np.floating]) -> Floats:
    """The grid with cells of twice the side."""
    cells = grid[: len(grid) // 2 * 2, : grid.shape[1] // 2 * 2].astype(np.float32)
    return np.asarray((cells[::2, ::2] + cells[::2, 1::2] + cells[1::2, ::2] + cells[1::2, 1::2]) / 4, np.float32)


def blocks(grid: NDArray[np.floating], side: int, stride: int = 1, faint: float | None = None) -> Floats:
    """A row for each square of cells in the grid and in its mirror image, which ends in the square's place.

    Histograms are scaled to sum to 1, but less so where their mean bin is as small as `faint`, and then rooted.
    """
    cells = grid.astype(np.float32)
    windows = sliding_window_view(np.stack([cells, mirrored(cells)]), (side, side), axis=(1, 2))[:, ::stride, ::stride]
    _, rows, columns = windows.shape[:3]
    squares = np.moveaxis(windows, (-2, -1), (3, 4)).reshape(2 * rows * columns, -1)
    if faint is not None:
        squares = np.sqrt(squares / (squares.sum(axis=1, keepdims=True) + faint * squares.shape[1]))
    row, column = np.divmod(np.arange(len(squares), dtype=np.float32) % (rows * columns), columns)
    return np.column_stack([squares, np.abs((column + 0.5) / columns - 0.5), (row + 0.5) / rows - 0.5])


def present(rows: Floats, least: float = 0) -> Bools:
    """Which blocks have no NaN cell, and histograms that sum to `least` or more."""
    return np.asarray(np.einsum("ij,ij->i", rows[:, :-2], rows[:, :-2]) >= least)


def mirrored(grid: Floats) -> Floats:
    """The grid of the mirrored picture."""
    return grid[:, ::-1, :, _MIRRORED] if grid.shape[3] == DIRECTIONS else grid[:, ::-1]


def _slopes(image: Image | Floats) -> tuple[Floats, Floats]:
    across, down = (cv2.Sobel(image, cv2.CV_32F, x, 1 - x, ksize=1) for x in (1, 0))
    return np.asarray(across, np.float32), np.asarray(down, np.float32)


def _in_spans(steps: Iterable[list[Floats]], spans: int) -> Floats:
    stack = np.array(list(steps))
    means = stack.reshape(spans, -1, *stack.shape[1:]).mean(axis=1)
    return np.asarray(means.reshape(-1, *stack.shape[2:])).transpose(1, 2, 0, 3)
