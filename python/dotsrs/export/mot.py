"""mot.txt: the format of MOTChallenge, whose frames and pixels count from 1."""

from dotsrs.export.writer import Writer
from dotsrs.frames import Frame


class Mot(Writer):
    NAME = "mot.txt"
    IS_FORMAT = True

    def begin(self) -> None:
        self._file = self.open_text()

    def write(self, frame: Frame) -> None:
        for id_, (x0, y0, x1, y1) in zip(frame.objects.ids.tolist(), frame.objects.boxes.tolist(), strict=True):
            box = f"{x0 + 1:.2f},{y0 + 1:.2f},{x1 - x0:.2f},{y1 - y0:.2f}"
            self._file.write(f"{frame.index + 1},{id_},{box},1,-1,-1,-1\n")
