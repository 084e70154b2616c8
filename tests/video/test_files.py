import csv
import os
import struct
import subprocess
import sys
import zlib
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from dotsrs import DamagedVideoError, VideoError
from dotsrs.video import decoding, read

QUIET_X265 = {"x265-params": "log-level=none:pools=none:keyint=10:min-keyint=10:scenecut=0"}
SHORT_GOPS = {"g": "10", "sc_threshold": "0"}
KINDS = {
    "h264.mp4": {"options": SHORT_GOPS, "muxing": {"movflags": "faststart"}},
    "fragments.mp4": {"options": SHORT_GOPS, "muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "open-gop.mkv": {"options": {"x264-params": "keyint=10:open-gop=1:b-adapt=0:scenecut=0"}},
    "refresh.mp4": {"options": {"x264-params": "keyint=10:intra-refresh=1:scenecut=0"}},
    "b-frames.avi": {"options": {"x264-params": "keyint=10:b-adapt=0"}},
    "h264.ts": {"options": SHORT_GOPS},
    "h264.flv": {"options": SHORT_GOPS},
    "bare.h264": {"options": SHORT_GOPS},
    "hevc.mov": {"codec": "libx265", "options": QUIET_X265},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"g": "10", "cpu-used": "8"}},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"g": "9", "bf": "2"}},
    "mpeg2.ts": {"codec": "mpeg2video", "options": {"g": "9", "bf": "2"}},
    "mpeg2.mxf": {"codec": "mpeg2video"},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj422p"},
    "bare.mjpeg": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "prores.mov": {"codec": "prores", "pix_fmt": "yuv422p10le"},
    "wmv.wmv": {"codec": "wmv2"},
    "raw.y4m": {"codec": "rawvideo"},
    "raw.avi": {"codec": "rawvideo", "pix_fmt": "bgr24"},
    "moving.gif": {"codec": "gif", "pix_fmt": "rgb8"},
}


@pytest.fixture(scope="module")
def kinds(footage, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    return {name: footage.write(folder / name, 60, **settings) for name, settings in KINDS.items()}


@pytest.mark.parametrize("name", KINDS)
def test_containers_and_codecs(name, kinds, footage, threads):
    pictures = list(read(kinds[name]))
    assert [footage.number(picture) for picture in pictures] == list(range(60))
    assert [picture.time for picture in pictures] == pytest.approx(np.arange(60) / 25, abs=0.002)


@pytest.mark.parametrize("name", KINDS)
def test_a_span_is_a_slice_of_the_whole(name, kinds, threads):
    whole = list(read(kinds[name]))
    for first in (1, 19, 20, 21, 38, 45, 59):
        part = list(read(kinds[name], start=first / 25, end=f"0:02.{36 + first}", every=3))
        assert [picture.index for picture in part] == list(range(first, 60, 3))
        for picture in part:
            assert picture.time == pytest.approx(whole[picture.index].time)
            assert np.array_equal(picture.gray(), whole[picture.index].gray())


@pytest.mark.parametrize(("interval", "every", "stride"), [(0.064, 1, 2), (0.08, 1, 2), ("0.28", 2, 7), (0.05, 3, 3)])
def test_an_interval_spaces_the_frames_in_time(kinds, interval, every, stride):
    video = read(kinds["h264.mp4"], interval=interval, every=every)
    assert [picture.index for picture in video] == list(range(0, 60, stride))
    assert (video.given_rate, video.expected_frames) == (25 / stride, len(range(0, 60, stride)))


def test_a_late_start_and_an_early_end_spare_decoding(kinds, monkeypatch):
    decoded, pixels_of = [], decoding.pixels_of
    monkeypatch.setattr(decoding, "pixels_of", lambda *given: decoded.append(1) or pixels_of(*given))
    video = read(kinds["h264.mp4"], start=2, end=2.2)
    assert [picture.index for picture in video] == [50, 51, 52, 53, 54]
    assert video.expected_frames == 5
    assert len(decoded) < 20


def test_a_start_past_the_end_is_an_error(kinds):
    with pytest.raises(VideoError, match=r"h264\.mp4: no frame"):
        list(read(kinds["h264.mp4"], start=60))


@pytest.mark.parametrize(
    "pix_fmt",
    ["yuv420p", "yuv422p", "yuv444p", "yuv411p", "yuva420p", "yuv420p10le", "yuv422p12be", "yuv444p16le", "nv12",
     "yuyv422", "gray", "gray16le", "rgb24", "bgra", "gbrp", "gbrp12le", "rgb48be"],
)  # fmt: skip
def test_pixel_formats(pix_fmt, footage, tmp_path):
    picture = next(read(footage.write(tmp_path / "a.nut", 1, codec="rawvideo", pix_fmt=pix_fmt)))
    card = cv2.resize(footage.card(), (64, 48), interpolation=cv2.INTER_AREA)
    gray = cv2.cvtColor(card, cv2.COLOR_BGR2GRAY)
    assert cv2.absdiff(picture.gray((64, 48)), gray).mean() < 1.5
    assert cv2.absdiff(picture.bgr((64, 48)), cv2.merge([gray] * 3) if "gray" in pix_fmt else card).mean() < 3


@pytest.mark.parametrize("pix_fmt", ["yuv444p", "yuv444p10le"])
@pytest.mark.parametrize("levels", ["MPEG", "JPEG"])
@pytest.mark.parametrize("matrix", ["ITU601", "ITU709", "BT2020"])
def test_ranges_and_matrices(pix_fmt, levels, matrix, footage, tmp_path):
    settings = {"codec": "ffv1", "pix_fmt": pix_fmt, "dst_color_range": levels, "dst_colorspace": matrix}
    picture = next(read(footage.write(tmp_path / "a.mkv", 1, draw=lambda _: footage.card(1), **settings)))
    assert cv2.absdiff(picture.bgr(), footage.card(1)).max() <= 2
    assert picture.gray()[80, [8, 24]] == pytest.approx([255, 0], abs=1)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotations_and_flips(turns, mirrored, footage, tmp_path):
    def stored(_):
        return np.rot90(footage.card(5)[:, :: -1 if mirrored else 1], -turns)

    path = footage.write(
        tmp_path / "a.mp4", 2, draw=stored, setup=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored)
    )
    for picture in read(path):
        assert picture.size == footage.size
        assert cv2.absdiff(picture.bgr(), footage.card(5)).mean() < 4
        assert picture.gray((50, 30)).shape == (30, 50)


@pytest.mark.parametrize(("aspect", "degrees", "size"), [(2, 0, (256, 96)), (0.5, 0, (128, 192)), (2, 90, (96, 256))])
def test_pixel_aspect(aspect, degrees, size, footage, tmp_path):
    def setup(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        stream.set_display_rotation(degrees)

    picture = next(read(footage.write(tmp_path / "a.mp4", 1, setup=setup)))
    assert picture.size == picture.gray().shape[::-1] == size


def test_a_changing_rate_keeps_its_times(footage, tmp_path):
    stamps = [100, 101, 102, 110, 111, 400, 402]
    for name in ("a.mp4", "a.mkv", "a.ts", "a.flv"):
        times = [picture.time for picture in read(footage.write(tmp_path / name, stamps=stamps))]
        assert times == pytest.approx([(stamp - 100) / 25 for stamp in stamps])


def test_joined_recordings_run_on_at_the_first_size(footage, tmp_path, threads):
    first = footage.write(tmp_path / "1.ts", 20)
    second = footage.write(tmp_path / "2.ts", 20, draw=lambda n: cv2.resize(footage.card(20 + n), (256, 144)))
    first.write_bytes(first.read_bytes() + second.read_bytes())
    for start in (0, 10, 30):
        pictures = list(read(first, start=start / 25))
        assert [(footage.number(p), p.index, p.size) for p in pictures] == [
            (n, n, footage.size) for n in range(start, 40)
        ]
        assert [picture.time for picture in pictures] == pytest.approx(np.arange(start, 40) / 25)


def test_a_recording_that_starts_between_key_frames_is_whole(kinds, footage, tmp_path, threads):
    content = kinds["h264.ts"].read_bytes()
    (tmp_path / "a.ts").write_bytes(content[len(content) // 188 // 4 * 188 :])
    numbers = [footage.number(picture) for picture in read(tmp_path / "a.ts")]
    assert numbers == list(range(20, 60))
    assert [(p.index, footage.number(p)) for p in read(tmp_path / "a.ts", start=1.52)] == [(38, 58), (39, 59)]


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.avi", "a.flv"])
def test_sound_that_outlasts_the_picture_is_no_damage(name, footage, tmp_path):
    def add_sound(stream):
        sound = stream.container.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 24000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        stream.container.mux([*sound.encode(silence), *sound.encode()])

    assert len(list(read(footage.write(tmp_path / name, setup=add_sound)))) == 12


@pytest.mark.parametrize(
    "name",
    ["h264.mp4", "open-gop.mkv", "vp9.webm", "h264.flv", "mpeg4.avi", "mjpeg.avi", "raw.avi", "h264.ts", "mpeg2.mxf"],
)
def test_a_cut_file_gives_its_frames_and_then_fails(name, kinds, footage, tmp_path):
    content, counts, before = kinds[name].read_bytes(), set(), cv2.getNumThreads()
    (tmp_path / name).write_bytes(content[: len(content) * 4 // 5])
    for threads in (1, 2, 4, before):
        cv2.setNumThreads(threads)
        pictures, damage = footage.drain(read(tmp_path / name))
        assert name in damage
        counts.add(len(pictures))
    assert len(counts) == 1
    assert 25 < counts.pop() < 60


def test_a_download_with_an_unfilled_end_gives_the_same_frames_at_any_thread_count(kinds, footage, tmp_path, threads):
    with av.open(kinds["h264.mp4"]) as container:
        position = [packet.pos for packet in container.demux()][40]
    content = kinds["h264.mp4"].read_bytes()
    (tmp_path / "a.mp4").write_bytes(content[:position].ljust(len(content), b"\0"))
    pictures, damage = footage.drain(read(tmp_path / "a.mp4"))
    assert [(picture.index, footage.number(picture)) for picture in pictures] == [(n, n) for n in range(40)]
    assert "cannot be decoded" in damage


@pytest.mark.parametrize("name", ["h264.mp4", "mjpeg.avi", "hevc.mov"])
def test_decoding_goes_on_past_a_bad_packet(name, kinds, footage, tmp_path, threads):
    with av.open(kinds[name]) as container:
        position, size = [(packet.pos, packet.size) for packet in container.demux()][25]
    content = bytearray(kinds[name].read_bytes())
    content[position : position + size] = b"\x7f" * size
    (tmp_path / name).write_bytes(content)
    pictures, damage = footage.drain(read(tmp_path / name))
    assert "cannot be decoded" in damage
    assert len(pictures) >= 50
    assert (footage.number(pictures[-1]), pictures[-1].time) == (59, pytest.approx(59 / 25))


@pytest.mark.parametrize("name", KINDS)
def test_random_damage_gives_only_our_errors(name, kinds, tmp_path, threads):
    random, outcomes = np.random.default_rng(1), []
    for _ in range(6):
        content = np.fromfile(kinds[name], np.uint8)
        content[random.integers(min(len(content), 6000), size=8)] = random.integers(256, size=8)
        content.tofile(tmp_path / name)
        try:
            outcomes += [picture.bgr((16, 12)).shape == (12, 16, 3) for picture in read(tmp_path / name, start=0.5)]
        except VideoError as error:
            outcomes.append(name in str(error) and "\n" not in str(error))
    assert all(outcomes)


@pytest.mark.parametrize(
    "name",
    [
        "cam 12:30.mp4",
        "concat:a.mp4",
        "file:a.mp4",
        "100%d.mp4",
        "[1] (a)*?.mp4",
        "видео 映像.mp4",
        "-.mp4",
        "a",
        "a.txt",
    ],
)
def test_names(name, kinds, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(kinds["h264.mp4"].read_bytes())
    assert len(list(read(name))) == 60


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", None, "no such file"),
        ("a.mp4", b"", "empty"),
        ("a.mp4", b"<html>Not found</html>", "not a video"),
        ("a.txt", b"Some notes on the footage.\n" * 200, "not a video"),
        ("a.jpg", b"no picture", "no picture in it"),
        ("a.srt", b"1\n00:00:01,000 --> 00:00:02,000\nHello\n", "no video stream"),
    ],
)
def test_unreadable_files_fail_at_once(name, content, cause, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(VideoError, match=f"{name}: .*{cause}") as caught:
        read(tmp_path / name)
    assert not isinstance(caught.value, DamagedVideoError)


@pytest.mark.skipif(os.name == "nt", reason="needs named pipes")
def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "a.mp4")
    with pytest.raises(VideoError, match="not a regular file"):
        read(tmp_path / "a.mp4")


@pytest.mark.parametrize("suffix", [".mp4", ".m3u8"])
def test_a_local_file_opens_nothing_else(suffix, kinds, footage, tmp_path, serve):
    requests = []
    host = serve(lambda request, _: requests.append(request.path))
    (tmp_path / "other.ts").write_bytes(kinds["h264.ts"].read_bytes())
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:2.4,\n{}\n#EXT-X-ENDLIST\n"
    for text in (
        playlist.format(f"http://{host}/a.ts"),
        playlist.format("other.ts"),
        "ffconcat version 1.0\nfile other.ts\n",
    ):
        (tmp_path / f"list{suffix}").write_text(text)
        with pytest.raises(VideoError, match="not a video"):
            read(tmp_path / f"list{suffix}")
    assert requests == []


def test_a_name_is_no_pattern(footage, tmp_path):
    folder = footage.folder(tmp_path / "frames")
    (folder / "frame7.png").rename(folder / "frame%d.png")
    assert [footage.number(picture) for picture in read(folder / "frame%d.png")] == [7]


def png_header(width, height):
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(bytes(999)),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory cap")
def test_huge_pictures_are_refused_and_8k_is_read_under_a_memory_cap(footage, tmp_path):
    (tmp_path / "huge.png").write_bytes(png_header(15000, 15000))
    (tmp_path / "vast.png").write_bytes(png_header(60000, 60000))
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W12000 H12000 F25:1 Ip C420\nFRAME\n" + bytes(999))
    cv2.imwrite(str(tmp_path / "wide.png"), np.zeros((2, 20000), np.uint8))
    cv2.imwrite(str(tmp_path / "huge.jpg"), np.zeros((9000, 9000), np.uint8))
    cv2.imwrite(str(tmp_path / "8k.jpg"), np.zeros((4320, 7680, 3), np.uint8))
    script = """if True:
        import resource, sys
        from dotsrs import VideoError, video
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (300 << 20),) * 2)
        for name in sys.argv[1:]:
            try:
                print(next(video.read(name)).size)
            except VideoError as error:
                print(error)
    """
    names = ["8k.jpg", "huge.png", "vast.png", "huge.y4m", "wide.png", "huge.jpg"]
    run = subprocess.run(
        [sys.executable, "-c", script, *names], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    lines = run.stdout.splitlines()
    assert lines[0] == "(7680, 4320)"
    assert ["limit" in line for line in lines[1:]] == [True] * 5, lines


def test_real_awkward_files(data, footage, threads):
    for row in csv.DictReader((data / "awkward" / "expected.csv").read_text().splitlines()):
        path = data / "awkward" / row["name"]
        if row["expect"] == "error":
            with pytest.raises(VideoError, match=row["name"]):
                read(path)
            continue
        pictures, damage = footage.drain(read(path))
        assert (damage is not None) == (row["expect"] == "partial"), row
        assert len(pictures) >= int(row["frames"]) if damage else len(pictures) == int(row["frames"]), row
        assert pictures[-1].size == (int(row["width"]), int(row["height"])), row
        assert pictures[-1].time == pytest.approx(float(row["last_time"] or pictures[-1].time), abs=0.01), row


def test_real_clip_with_shuffled_stamps(data):
    times = [picture.time for picture in read(data / "clips" / "box.mp4")]
    assert np.diff(times) == pytest.approx([1 / 30] * 454, abs=0.002)
