import os
import tempfile

import pytest

CALLS = [
    "demo -o {}",
    "track street.mp4 -o {}",
    "track street.mp4 -o runs --report {}",
    "train things -o {}",
    "evaluate things --report {}",
    "index posters -o {}",
    "search posters.index poster.png --report {}",
]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("place", ["file/new/out.html", "x" * 300 + ".html", "read-only/new/out.html", "other.html"])
def test_an_output_that_cannot_be_written_is_refused_before_the_work(call, place, cli, demo, tmp_path, monkeypatch):
    def refusing(dir):  # root may write anywhere, whatever the folder's mode
        if dir.name == "read-only":
            raise PermissionError(13, os.strerror(13))
        return temporary_file(dir=dir)

    temporary_file = tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "TemporaryFile", refusing)
    monkeypatch.chdir(demo)
    (tmp_path / "file").touch()
    (tmp_path / "read-only").mkdir()
    wants_folder = call.endswith(("demo -o {}", "mp4 -o {}"))
    (tmp_path / "other.html").touch() if wants_folder else (tmp_path / "other.html").mkdir()

    ending = cli(*call.format(tmp_path / place).split())
    assert (ending.status, ending.out) == (2, "")
    assert ending.err.startswith(f"dotsrs: {tmp_path / place}: cannot be written: ")
