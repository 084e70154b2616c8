"""tracks.csv: a row for each track, for a spreadsheet."""

import csv

from dotsrs.export.summary import TRACK_COLUMNS, Summary
from dotsrs.export.writer import Writer

_FORMULA_STARTS = ("=", "+", "-", "@")


class Table(Writer):
    NAME = "tracks.csv"
    IS_FORMAT = True

    def finish(self, summary: Summary) -> None:
        # Excel reads UTF-8 only after a byte-order mark. Quotes keep a label whole where the separator is ";".
        with self.path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
            csv.writer(file).writerow(TRACK_COLUMNS)
            rows = ([_inert(track[column]) for column in TRACK_COLUMNS] for track in summary["tracks"])
            csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)


def _inert(value: object) -> object:
    """An apostrophe keeps a spreadsheet from taking text for a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
