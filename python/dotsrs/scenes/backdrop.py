"""What stands still in a scene. The unit is the picture's height; the ground starts at `HORIZON`."""

import numpy as np
from numpy.random import Generator

from dotsrs.scenes.canvas import Canvas, hsv
from dotsrs.scenes.sprite import Sprite

LEFT, TOP, RIGHT, BOTTOM = -0.5, -0.15, 2.9, 1.15
HORIZON = 0.56


def street(rng: Generator, resolution: float) -> Sprite:
    """A row of houses behind a pavement and a road."""
    canvas = _landscape(rng, resolution)
    x = LEFT
    while x < RIGHT:
        x += _house(canvas, rng, x) + rng.choice([0, 0, 0.1])
    _paving(canvas, rng, HORIZON, 0.68, 0.03, hue=0.1, saturation=0.14, value=0.8)
    _paving(canvas, rng, 0.69, 0.93, 0.02, hue=0.62, saturation=0.07, value=0.56)
    _paving(canvas, rng, 0.94, BOTTOM, 0.045, hue=0.1, saturation=0.14, value=0.78)
    for kerb in (0.68, 0.93):
        canvas.box(LEFT, kerb, RIGHT - LEFT, 0.012, hsv(0.1, 0.05, 0.86))
        canvas.box(LEFT, kerb + 0.012, RIGHT - LEFT, 0.004, hsv(0.6, 0.1, 0.35))
    for x in np.arange(LEFT, RIGHT, 0.62):
        _tree(canvas, rng, x + rng.uniform(0, 0.35), HORIZON + 0.03, rng.uniform(0.26, 0.36))
    return canvas.finish(rng, grain=0.02)


def park(rng: Generator, resolution: float) -> Sprite:
    """Trees behind a lawn with a path."""
    canvas = _landscape(rng, resolution)
    canvas.box(LEFT, HORIZON - 0.03, RIGHT - LEFT, 1, hsv(0.24, 0.55, 0.62))
    for x, y, shade in rng.uniform((LEFT, HORIZON - 0.02, 0.48), (RIGHT, BOTTOM, 0.76), (2500, 3)):
        tuft = np.array([(-1, 0), (-1.2, -1.6), (-0.2, -0.6), (0.2, -2.2), (0.6, -0.6), (1.4, -1.4), (1, 0)])
        canvas.polygon(tuft * 0.009 * y + (x, y), hsv(0.34 - shade / 6, 0.58, shade))
    for x, y, hue in rng.uniform((LEFT, HORIZON, -0.1), (RIGHT, BOTTOM, 0.17), (250, 3)):
        canvas.oval(x, y, 0.005 * y, hsv(hue, 0.3, 0.98))
    _paving(canvas, rng, 0.72, 0.88, 0.027, hue=0.1, saturation=0.24, value=0.8)
    for foot, spacing in ((HORIZON - 0.025, 0.16), (HORIZON + 0.03, 0.5)):
        for x in np.arange(LEFT, RIGHT, spacing):
            _tree(canvas, rng, x + rng.uniform(0, spacing), foot, rng.uniform(0.7, 1.3) * (0.17 + spacing / 2))
    return canvas.finish(rng, grain=0.022)


BACKDROPS = {"street": street, "park": park}


def hedge(rng: Generator, resolution: float, start: float, end: float) -> Sprite:
    """Bushes in flower along the picture's lower edge, from x = `start` to `end`."""
    canvas = Canvas((start, 0.8), (end, BOTTOM + 0.1), resolution)
    canvas.box(start, 1, end - start, 1, hsv(0.33, 0.6, 0.28))
    for x in np.arange(start, end, 0.13):
        y = rng.uniform(0.97, 1.02)
        _foliage(canvas, rng, x, y, 0.11)
        for dx, dy, hue in rng.uniform((-0.08, -0.07, -0.12), (0.08, 0.1, 0.14), (7, 3)):
            canvas.oval(x + dx, y + dy, 0.007, hsv(hue, 0.45, 0.97))
    return canvas.finish(rng, grain=0.03)


def near_tree(rng: Generator, resolution: float) -> Sprite:
    """A tree at x = 0 whose trunk crosses the whole picture."""
    canvas = Canvas((-0.35, TOP), (0.35, BOTTOM), resolution)
    bark = hsv(0.07, 0.42, 0.4)
    canvas.limb((0, BOTTOM), (0, 0.1), 0.05, 0.034, bark)
    for x, y, shade in rng.uniform((-0.028, 0.1, 0.6), (0.028, BOTTOM, 1.35), (110, 3)):
        canvas.limb((x, y), (x, y + 0.04), 0.003, 0.001, bark * shade)
    for x in (-0.15, 0.15, 0):
        canvas.limb((0, 0.25), (x, 0.03), 0.022, 0.012, bark)
        _foliage(canvas, rng, x, -0.02, 0.16)
    return canvas.finish(rng, grain=0.04)


def _landscape(rng: Generator, resolution: float) -> Canvas:
    canvas = Canvas((LEFT, TOP), (RIGHT, BOTTOM), resolution)
    for y in np.arange(TOP - 0.02, HORIZON, 0.02):
        canvas.box(LEFT, y, RIGHT - LEFT, 0.03, hsv(0.58, 0.42 - 0.5 * y, 0.94))
    for x, y in rng.uniform((LEFT, TOP), (RIGHT, 0.28), (14, 2)):
        for dx, dy, radius in rng.uniform((-0.1, -0.015, 0.025), (0.1, 0.015, 0.06), (9, 3)):
            canvas.oval(x + dx, y + dy, radius, hsv(0.6, 0.05 + 2 * dy, 0.98), flatness=2)
    xs = np.linspace(LEFT, RIGHT, 120)
    for y, color in ((0.37, hsv(0.52, 0.22, 0.72)), (0.45, hsv(0.36, 0.3, 0.62))):
        ridge = y + np.sin(np.outer(xs, (2, 5, 13)) + rng.uniform(0, 7, 3)) @ (0.035, 0.02, 0.006)
        canvas.polygon([*zip(xs, ridge, strict=True), (RIGHT, BOTTOM + 1), (LEFT, BOTTOM + 1)], color)
    return canvas


def _house(canvas: Canvas, rng: Generator, x: float) -> float:
    """Paint a house from `x` rightwards and return its width."""
    columns, floors = rng.integers(2, 5, 2)
    bay, storey = rng.uniform(0.075, 0.1), rng.uniform(0.095, 0.115)
    width, top = columns * bay + 0.02, HORIZON - floors * storey - 0.015
    wall = hsv(rng.choice([0.02, 0.05, 0.09, 0.12, 0.45, 0.57]), rng.uniform(0.18, 0.45), rng.uniform(0.72, 0.93))
    trim, roof = hsv(0.12, 0.07, 0.95), hsv(rng.choice([0.03, 0.6]), 0.4, rng.uniform(0.38, 0.55))
    canvas.box(x + rng.uniform(0.2, 0.7) * width, top - 0.085, 0.02, 0.05, wall * 0.7)
    canvas.box(x, top, width, HORIZON - top, wall)
    for dx, y, shade in rng.uniform((0, top, 0.86), (width - 0.02, HORIZON, 1.07), (45, 3)):
        canvas.box(x + dx, y, 0.02, 0.007, wall * shade)
    canvas.box(x, top, width, 0.01, wall * 0.7)
    inset = rng.uniform(0.02, width / 2)
    ridge = [(x + inset, top - 0.06), (x + width - inset, top - 0.06)]
    canvas.polygon([(x - 0.008, top), *ridge, (x + width + 0.008, top)], roof)
    door = (floors - 1, rng.integers(columns))
    for floor, column in np.ndindex(floors, columns):
        left, y = x + (column + 0.5) * bay - 0.01, top + floor * storey + 0.03
        if (floor, column) == door:
            canvas.box(left - 0.004, y, 0.048, HORIZON - y, trim)
            canvas.box(left, y + 0.005, 0.04, HORIZON - y, hsv(rng.random(), 0.55, 0.42))
            continue
        canvas.box(left - 0.004, y - 0.004, 0.048, 0.064, trim)
        canvas.box(left, y, 0.04, 0.056, hsv(0.58, 0.4, rng.uniform(0.25, 0.6)))
        canvas.box(left, y, 0.04, rng.uniform(0, 0.03), hsv(rng.uniform(0, 0.2), 0.22, 0.8))
        canvas.box(left + 0.019, y, 0.002, 0.056, trim)
        canvas.box(left - 0.006, y + 0.06, 0.052, 0.005, wall * 0.6)
    return float(width)


def _paving(
    canvas: Canvas, rng: Generator, top: float, bottom: float, row: float, hue: float, saturation: float, value: float
) -> None:
    canvas.box(LEFT, top, RIGHT - LEFT, bottom - top, hsv(hue, saturation, 0.84 * value))
    edges = np.linspace(top, bottom, round((bottom - top) / row) + 1)
    for y in edges[:-1]:
        x = LEFT
        while x < RIGHT:
            width, shade = row * rng.uniform(1.6, 3.6), rng.uniform(0.91, 1.09)
            canvas.box(x, y, width - 0.005, edges[1] - top - 0.005, hsv(hue, saturation, value * shade))
            x += width


def _tree(canvas: Canvas, rng: Generator, x: float, foot: float, height: float) -> None:
    canvas.limb((x, foot), (x, foot - 0.6 * height), 0.03 * height, 0.018 * height, hsv(0.07, 0.45, 0.36))
    _foliage(canvas, rng, x, foot - 0.66 * height, 0.33 * height)


def _foliage(canvas: Canvas, rng: Generator, x: float, y: float, radius: float) -> None:
    hue = rng.uniform(0.2, 0.34)
    canvas.oval(x, y, 0.88 * radius, hsv(hue + 0.04, 0.62, 0.32))
    for angle, reach, shade in rng.random((110, 3)):
        dx, dy = np.sqrt(reach) * 0.92 * np.array([np.cos(7 * angle), np.sin(7 * angle)])
        light = 0.4 + 0.2 * shade - 0.13 * dy - 0.07 * dx
        canvas.oval(x + dx * radius, y + dy * radius, 0.14 * radius, hsv(hue + 0.1 - light / 5, 0.6, light), 1.3)
