"""Naming the moving things in video, from one label per clip.

frames ─► stretches ─► glimpses ─► cues ─► a description of a clip ─► a model ─► probabilities
"""

from dotsrs.recognition.descriptions import Description, describe
from dotsrs.recognition.evaluation import Evaluation, cross_validate, validate

__all__ = ["Description", "Evaluation", "cross_validate", "describe", "validate"]
