"""The job under `dotsrs track`: many clips, each into a folder of its own."""

from dotsrs.batch.job import Outcome
from dotsrs.batch.run import track_batch

__all__ = ["Outcome", "track_batch"]
