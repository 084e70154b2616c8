import base64
import multiprocessing
import os
import re
import signal
import struct
import subprocess
import sys
import time
import traceback
from pathlib import Path

import cv2
import pytest

from dotsrs import VideoError
from dotsrs.video import find_clips, limits, read, source_name


def webcam(footage, frames, step=0.02, then=None):
    """Answers as an IP camera does, with one JPEG after another."""

    def respond(request, over):
        request.begin({"Content-Type": "multipart/x-mixed-replace; boundary=frame"})
        for number in range(frames):
            jpeg = cv2.imencode(".jpg", footage.card(number))[1].tobytes()
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            request.wfile.write(head.encode() + jpeg + b"\r\n")
            over.wait(step)
        if then == "stall":
            over.wait()

    return respond


def test_a_slow_consumer_stays_current(footage, serve, threads):
    seen = []
    for picture in read(f"http://{serve(webcam(footage, 80))}/video"):
        seen.append((picture.index, footage.number(picture)))
        time.sleep(0.1)
    assert all(index == number for index, number in seen)
    assert seen[-1][0] == 79
    assert len(seen) < 60


def test_rtsp_with_a_password(footage, serve, tmp_path):
    def respond(request, over):
        def answer(*headers, status="200 OK", body=""):
            lines = [f"RTSP/1.0 {status}", f"CSeq: {request.headers['CSeq']}", f"Content-Length: {len(body)}", *headers]
            request.wfile.write("\r\n".join([*lines, "", body]).encode())

        request.close_connection = False
        if request.headers["Authorization"] != "Basic " + base64.b64encode(b"ada:p@ss").decode():
            answer('WWW-Authenticate: Basic realm="camera"', status="401 Unauthorized")
        elif request.command == "DESCRIBE":
            answer(body="v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n")
        else:
            answer("Session: 1", "Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
            for count, unit in enumerate(units if request.command == "PLAY" else []):
                packet = struct.pack(">BBHII", 128, 96, count, 3600 * max(count - 3, 0), 1) + unit
                request.wfile.write(b"$\0" + struct.pack(">H", len(packet)) + packet)
                over.wait(0.01)

    content = footage.write(tmp_path / "a.h264", 60, options={"tune": "zerolatency"}).read_bytes()
    units = re.split(b"\0?\0\0\1", content)[1:]
    with read(f"rtsp://ada:p%40ss@{serve(respond)}/door", start=1.6, end=1.8) as video:
        assert video.live
        assert [(picture.index, footage.number(picture)) for picture in video] == [(n, n) for n in range(40, 45)]


@pytest.mark.parametrize(
    ("name", "muxing"),
    [
        ("a.mp4", {"movflags": "frag_keyframe+empty_moov"}),
        ("a.mkv", {"live": "1"}),
        ("a.flv", {"flvflags": "no_duration_filesize"}),
    ],
)
def test_a_stream_of_no_stated_length_is_live(name, muxing, footage, serve, tmp_path):
    content = footage.write(tmp_path / name, 60, muxing=muxing, options={"g": "10"}).read_bytes()
    video = read(f"http://{serve(lambda request, _: (request.begin(), request.wfile.write(content)))}/{name}")
    assert (video.live, video.expected_frames) == (True, None)
    assert footage.number(list(video)[-1]) == 59


def test_a_remote_playlist_is_followed_but_not_to_local_files(footage, serve, tmp_path):
    def respond(request, _):
        part = path.as_uri() if "local" in request.path else "a.ts"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:0.48,\n{part}\n#EXT-X-ENDLIST\n".encode()
        content = path.read_bytes() if request.path.endswith(".ts") else playlist
        request.begin({"Content-Length": len(content)})
        request.wfile.write(content)

    path, host = footage.write(tmp_path / "a.ts"), serve(respond)
    assert len(list(read(f"http://{host}/a.m3u8"))) == 12
    with pytest.raises(VideoError):
        read(f"http://{host}/local.m3u8")


def test_a_file_on_a_server_loses_no_frames(footage, serve, tmp_path):
    content = footage.write(tmp_path / "a.mp4", 40, muxing={"movflags": "faststart"}).read_bytes()
    host = serve(lambda request, _: (request.begin({"Content-Length": len(content)}), request.wfile.write(content)))
    video = read(f"http://{host}/a.mp4")
    time.sleep(0.6)
    assert not video.live
    assert [picture.index for picture in video] == list(range(40))


def test_a_stall_ends_the_read(footage, serve, monkeypatch):
    monkeypatch.setattr(limits, "STALL_SECONDS", 1.0)
    pictures, damage = footage.drain(read(f"http://{serve(webcam(footage, 40, 0.002, 'stall'))}/video"))
    assert pictures[-1].index == 39
    assert "no picture came for 1 s" in damage


def test_filler_without_pictures_is_a_stall(footage, serve, tmp_path, monkeypatch):
    def respond(request, over):
        request.begin()
        request.wfile.write(content)
        while not over.wait(0.02):
            request.wfile.write((b"\x47\x1f\xff\x10" + bytes(184)) * 20)

    content = footage.write(tmp_path / "a.ts", 60).read_bytes()
    monkeypatch.setattr(limits, "STALL_SECONDS", 1.0)
    assert "no picture came" in footage.drain(read(f"http://{serve(respond)}"))[1]


@pytest.mark.parametrize("answer", ["silence", "refusal", "nonsense"])
def test_failures_keep_the_password(answer, serve, monkeypatch, capfd, caplog):
    def respond(request, over):
        if answer == "silence":
            over.wait()
        request.begin(status=403 if answer == "refusal" else 200)
        request.wfile.write(b"nonsense")

    monkeypatch.setattr(limits, "STALL_SECONDS", 0.5)
    host, secret = serve(respond), "".join(["sw0rd", "fish"])
    with pytest.raises(VideoError, match=f"http://{host}/door: ") as caught:
        read(f"http://ada:{secret}@{host}/door?token={secret}")
    assert caught.value.__context__ is None
    assert secret not in "".join([*traceback.format_exception(caught.value), *capfd.readouterr(), caplog.text])


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://ada:SECRET@cam.example:554/door", "rtsp://cam.example:554/door"),
        ("RTSP://ada:a@SECRET#/x@cam.example/door", "rtsp://cam.example/door"),
        (Path("rtsp://ada:SECRET@cam.example/door"), "rtsp://cam.example/door"),
        ("https://cam.example/live.m3u8?token=SECRET", "https://cam.example/live.m3u8"),
        ("https://cam.example/live?user=a@b.example&key=SECRET", "https://..."),
        ("rtsp://cam.example/user=ada_password=SECRET_channel=1", "rtsp://cam.example/user"),
        ("rtmp://cam.example/live/SECRET", "rtmp://cam.example"),
        ("ftp://ada:SECRET@cam.example/a.mp4", "ftp://cam.example/a.mp4"),
    ],
)
def test_shown_names(url, shown):
    assert source_name(url) == shown
    assert "SECRET" not in repr(find_clips([url]))


def test_other_protocols_are_refused(footage, tmp_path):
    with pytest.raises(VideoError, match="a URL must start with"):
        read(footage.write(tmp_path / "a.mp4").as_uri())


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
@pytest.mark.parametrize("frames", [0, 40], ids=["while opening", "while reading"])
def test_ctrl_c_ends_a_stalled_read(frames, footage, serve):
    script = """if True:
        import signal, sys
        from dotsrs.video import read
        signal.signal(signal.SIGINT, signal.default_int_handler)
        print(flush=True)
        list(read(sys.argv[1]))
    """
    url = f"http://{serve(webcam(footage, frames, 0, 'stall'))}"
    with subprocess.Popen([sys.executable, "-c", script, url], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(0.7)
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=limits.STALL_SECONDS / 3)[1]
    assert child.returncode == -signal.SIGINT


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_reads_while_its_parent_does(footage, tmp_path, threads):
    path = footage.write(tmp_path / "a.mp4", 60)
    with read(path) as video:
        next(video).gray((50, 40))
        worker = multiprocessing.get_context("fork").Process(
            target=lambda: sys.exit(len([picture.bgr((900, 700)) for picture in read(path)])), daemon=True
        )
        worker.start()
        worker.join(20)
        assert worker.exitcode == 60
        assert len(list(video)) == 59
