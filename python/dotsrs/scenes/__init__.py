"""Rendered scenes whose masks, boxes and camera motion are known exactly.

>>> walker = Person([(0.2, 0.8), (0.5, 0.8), (0.5, 0.8), (0.8, 0.8)])  # pauses for the middle third
>>> scene = Scene((480, 270), frames=75, camera=Camera(shake=1, pan=0.2), actors=[walker])
>>> scene[10].ids
array([1])
"""

from dotsrs.scenes.actor import Actor
from dotsrs.scenes.animal import Animal
from dotsrs.scenes.camera import Camera
from dotsrs.scenes.car import Car
from dotsrs.scenes.cover import Cover
from dotsrs.scenes.person import Person
from dotsrs.scenes.scene import Scene, Truth

__all__ = ["Actor", "Animal", "Camera", "Car", "Cover", "Person", "Scene", "Truth"]
