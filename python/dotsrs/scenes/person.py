"""A figure with swinging limbs."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from numpy.random import Generator

from dotsrs.errors import ArgumentError
from dotsrs.scenes.actor import Actor, Gait, Parts, jointed
from dotsrs.scenes.canvas import Canvas, hsv
from dotsrs.scenes.sprite import Sprite, move

THIGH, SHIN, UPPER_ARM, SHOULDER = 0.24, 0.25, 0.16, 0.29  # heights
WALK_STRIDE, RUN_STRIDE = 0.85, 1.4  # heights per two steps
JUMP_RATE, WAVE_RATE = 1.3, 1.6  # Hz
GRAIN = 0.07


class _Posture(NamedTuple):
    """Radians of swing and bend for the far and the near limb, radians of lean, and heights above the ground."""

    legs: list[tuple[float, float]]
    arms: list[tuple[float, float]]
    lean: float = 0
    lift: float = 0


def _walk(gait: Gait) -> _Posture:
    phases = [math.tau * (gait.distance / WALK_STRIDE + side) for side in (0, 0.5)]
    legs = [(0.45 * gait.swing * math.sin(p), -0.8 * gait.swing * max(math.cos(p + 0.5), 0)) for p in phases]
    return _Posture(legs, [(-0.5 * gait.swing * math.sin(p), 0.35) for p in phases], lean=0.04 * gait.swing)


def _run(gait: Gait) -> _Posture:
    phases = [math.tau * (gait.distance / RUN_STRIDE + side) for side in (0, 0.5)]
    legs = [(gait.swing * (0.2 + 0.75 * math.sin(p)), -gait.swing * (0.95 + 0.8 * math.cos(p + 0.4))) for p in phases]
    arms = [(-gait.swing * (0.2 + 0.8 * math.sin(p)), 0.35 + 1.2 * gait.swing) for p in phases]
    return _Posture(legs, arms, lean=0.2 * gait.swing, lift=0.05 * gait.swing * math.sin(phases[0]) ** 2)


def _jump(gait: Gait) -> _Posture:
    rise = math.sin(math.tau * JUMP_RATE * gait.time)
    crouch = max(-rise, 0)
    legs = [(0.8 * crouch + offset, -1.5 * crouch) for offset in (0.07, -0.03)]
    arms = [(0.7 + 1.4 * rise + offset, 0.4) for offset in (0.25, 0)]
    return _Posture(legs, arms, lean=0.4 * crouch, lift=0.22 * max(rise, 0))


def _wave(gait: Gait) -> _Posture:
    sway = math.sin(math.tau * WAVE_RATE * gait.time)
    return _walk(gait)._replace(arms=[(-2.1 - 0.45 * sway, -0.5 - 0.5 * sway), (2.1 + 0.45 * sway, 0.5 + 0.5 * sway)])


_ACTIONS = {"walk": _walk, "run": _run, "jump": _jump, "wave": _wave}


@dataclass(frozen=True, kw_only=True)
class Person(Actor):
    """A person. One who walks or runs stands still in a pause; one who jumps or waves goes on."""

    height: float = 0.36
    action: Literal["walk", "run", "jump", "wave"] = "walk"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.action not in _ACTIONS:
            raise ArgumentError(f"action must be one of {', '.join(_ACTIONS)}, not {self.action!r}")

    def paint(self, rng: Generator, resolution: float) -> Parts:
        hue = rng.random()
        shirt, stripe = hsv(hue, 0.8, 0.85), hsv(hue + 0.08, 0.25, 0.95)
        trousers = hsv(rng.uniform(0.55, 0.75), rng.uniform(0.4, 0.7), rng.uniform(0.3, 0.5))
        skin, hair = hsv(0.06, 0.42, rng.uniform(0.5, 0.95)), hsv(0.07, 0.6, rng.uniform(0.12, 0.45))

        body = Canvas((-0.11, -0.53), (0.11, 0.08), resolution)
        body.oval(0, -0.005, 0.072, trousers)
        body.limb((0, -0.32), (0.008, -0.4), 0.026, 0.024, skin * 0.85)
        body.limb((0, -0.255), (0, -0.08), 0.085, 0.075, shirt)
        for y in (-0.26, -0.2, -0.14, -0.08):
            body.box(-0.075, y, 0.15, rng.uniform(0.01, 0.03), stripe)
        body.oval(0, -0.448, 0.066, hair)
        body.oval(0.02, -0.425, 0.052, skin, flatness=0.9)
        body.oval(0.072, -0.422, 0.011, skin)
        body.oval(0.012, -0.478, 0.056, hair, flatness=2)
        body.oval(0.048, -0.438, 0.007, hair * 0.4)

        thigh, shin, arm, forearm = (Canvas((-0.07, -0.07), (0.1, 0.28), resolution) for _ in range(4))
        thigh.limb((0, 0), (0, THIGH), 0.062, 0.045, trousers)
        thigh.box(-0.025, 0.08, 0.05, 0.06, trousers * 1.6)
        shin.limb((0, 0), (0, SHIN - 0.05), 0.045, 0.032, trousers)
        shin.box(-0.033, SHIN - 0.08, 0.066, 0.02, trousers * 1.7)
        shin.limb((-0.008, SHIN - 0.025), (0.065, SHIN - 0.017), 0.026, 0.018, stripe)
        arm.limb((0, 0), (0, UPPER_ARM), 0.04, 0.032, shirt * 0.8)
        arm.box(-0.034, 0.08, 0.068, 0.022, stripe)
        forearm.limb((0, 0), (0, 0.12), 0.031, 0.026, shirt * 0.8)
        forearm.oval(0, 0.155, 0.028, skin, flatness=0.8)
        canvases = {"body": body, "thigh": thigh, "shin": shin, "arm": arm, "forearm": forearm}
        return {name: canvas.finish(rng, GRAIN) for name, canvas in canvases.items()}

    def pose(self, parts: Parts, gait: Gait) -> list[Sprite]:
        legs, arms, lean, lift = _ACTIONS[self.action](gait)
        reach = max(THIGH * math.cos(swing) + SHIN * math.cos(swing + bend) for swing, bend in legs)
        hip = move(0, -reach - lift)
        body = hip @ move(turn=lean)
        shoulder = body @ move(0, -SHOULDER)
        far_leg, near_leg = (jointed(parts["thigh"], parts["shin"], hip, THIGH, *leg) for leg in legs)
        far_arm, near_arm = (jointed(parts["arm"], parts["forearm"], shoulder, UPPER_ARM, *arm) for arm in arms)
        return [*far_arm, *far_leg, *near_leg, parts["body"].moved(body), *near_arm]
