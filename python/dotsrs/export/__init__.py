"""From a clip's frames to files. A new output is a `Writer` in a file of its own, and a line in `WRITERS`."""

from dotsrs.export.clips import Clips
from dotsrs.export.coco import Coco
from dotsrs.export.masks import Masks
from dotsrs.export.mot import Mot
from dotsrs.export.overlay import Overlay
from dotsrs.export.table import Table
from dotsrs.export.thumbnails import Thumbnails
from dotsrs.export.tracks import Tracks
from dotsrs.export.writer import Writer

WRITERS: dict[str, type[Writer]] = {
    "tracks": Tracks,
    "masks": Masks,
    "video": Overlay,
    "clips": Clips,
    "thumbnails": Thumbnails,
    "mot": Mot,
    "coco": Coco,
    "csv": Table,
}
