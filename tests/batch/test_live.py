import json
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle

import av
import cv2
import pytest

from dotsrs.video import limits, read


@pytest.fixture
def camera(walk):
    """The URL of an IP camera. With `?stall` it falls silent after the clip, and else repeats it."""
    jpegs, over = [cv2.imencode(".jpg", picture.bgr())[1].tobytes() for picture in read(walk)], threading.Event()

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=b\r\n\r\n")
            for jpeg in jpegs if "stall" in self.path else cycle(jpegs):
                self.wfile.write(
                    b"--b\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
                )
                if over.wait(0.02):
                    return
            over.wait()

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://ada:hunter2@127.0.0.1:{server.server_port}/door"
        over.set()
        server.shutdown()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("cameras", [1, 2])
def test_lines_come_at_once_and_ctrl_c_finishes_the_files(cameras, camera, tmp_path):
    call = [sys.executable, "-m", "dotsrs", "track", *[camera] * cameras, "-o", tmp_path, "--video", "--threads", "1"]
    with subprocess.Popen([*call, "--report", tmp_path / "page.html"]) as process:
        try:
            while sum(path.read_text().count("\n") > 2 for path in tmp_path.glob("*/tracks.jsonl")) < cameras:
                assert process.poll() is None
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            assert process.wait(5) == 130
        finally:
            process.kill()
    for folder in tmp_path.glob("*/"):
        assert f'src="{folder.name}/overlay.mp4"' in (tmp_path / "page.html").read_text()
        summary = json.loads((folder / "summary.json").read_text())
        assert (summary["complete"], summary["error"]) == (False, "interrupted")
        with av.open(folder / "overlay.mp4") as overlay:
            shown = sum(1 for _ in overlay.decode(video=0))
        assert shown == summary["frames"] == len((folder / "tracks.jsonl").read_text().splitlines()) < 30


def test_a_stalled_source_is_kept_and_its_password_is_nowhere(camera, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "STALL_SECONDS", 1.0)
    options = ["-o", tmp_path, "--verbose", "--format", "coco,csv", "--report", tmp_path / "page.html"]
    stalled = cli("track", f"{camera}?stall&token=hunter2", *options)
    ended = cli("track", camera, "--end", "0.2", *options)
    assert (stalled.status, ended.status) == (1, 0)
    assert "/door: no picture came for 1 s" in stalled.err
    summaries = [json.loads((folder / "summary.json").read_text()) for folder in sorted(tmp_path.glob("*/"))]
    assert [summary["complete"] for summary in summaries] == [False, True]
    assert "hunter2" not in f"{stalled}{ended}{list(tmp_path.rglob('*'))}"
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
