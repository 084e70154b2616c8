"""The one way that work on many clips runs: on this machine's cores, or on a Dask cluster."""

from dotsrs.parallel.clips import map_clips
from dotsrs.parallel.cluster import anchored, use_scheduler
from dotsrs.parallel.progress import Progress, check_abandoned, tick, watch
from dotsrs.parallel.threads import limit_threads, thread_count

__all__ = [
    "Progress",
    "anchored",
    "check_abandoned",
    "limit_threads",
    "map_clips",
    "thread_count",
    "tick",
    "use_scheduler",
    "watch",
]
