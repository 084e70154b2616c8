import threading
from contextlib import suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import cv2
import numpy as np
import pytest

from dotsrs import DamagedVideoError


class Footage:
    """Test cards that show their own number, and files made of them."""

    size = (128, 96)

    @staticmethod
    def card(number=0):
        image = np.empty((96, 128, 3), np.uint8)
        image[:32, :64], image[:32, 64:] = (40, 40, 220), (60, 200, 60)
        image[32:64, :64], image[32:64, 64:] = (220, 60, 40), (128, 128, 128)
        image[64:] = np.repeat([255 * (number >> bit & 1) for bit in range(8)], 16)[:, None]
        return image

    @staticmethod
    def number(picture):
        return sum(int(level > 128) << bit for bit, level in enumerate(picture.gray((128, 96))[80, 8::16]))

    @staticmethod
    def drain(video):
        """The pictures, and the damage that was reported after them."""
        pictures = []
        try:
            pictures.extend(video)
        except DamagedVideoError as error:
            return pictures, str(error)
        return pictures, None

    def write(
        self, path, frames=12, *, codec="libx264", pix_fmt="yuv420p", stamps=None, options=None, container=None,
        muxing=None, draw=None, setup=None, **color,
    ):  # fmt: skip
        draw = draw or self.card
        with av.open(path, "w", format=container, container_options=muxing) as output:
            stream = output.add_stream(codec, 25, options=options or {})
            coder = stream.codec_context
            coder.height, coder.width = draw(0).shape[:2]
            coder.pix_fmt, coder.thread_count, coder.qmax = pix_fmt, 1, 4 if "lib" not in codec else coder.qmax
            if setup:
                setup(stream)
            for number, stamp in enumerate(stamps or range(frames)):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(draw(number)), "bgr24")
                frame = frame.reformat(format=pix_fmt, **color)
                coder.colorspace, coder.color_range = (
                    (coder.colorspace, coder.color_range)
                    if number or not color
                    else (frame.colorspace, frame.color_range)
                )
                frame.pts, frame.time_base = stamp, Fraction(1, 25)
                output.mux(stream.encode(frame))
            output.mux(stream.encode())
        return path

    def folder(self, path, frames=12):
        path.mkdir(parents=True)
        for number in range(frames):
            cv2.imwrite(str(path / f"frame{number}.png"), self.card(number))
        return path


@pytest.fixture(scope="session")
def footage():
    return Footage()


@pytest.fixture(params=[1, 2], ids=["one thread", "two threads"])
def threads(request):
    before = cv2.getNumThreads()
    cv2.setNumThreads(request.param)
    yield request.param
    cv2.setNumThreads(before)


@pytest.fixture
def serve():
    """Start a server on loopback that answers with `respond(request, over)`; `over` is set when the test ends."""
    servers, over = [], threading.Event()

    def start(respond):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(ConnectionError):
                    respond(self, over)

            do_OPTIONS = do_DESCRIBE = do_SETUP = do_PLAY = do_TEARDOWN = do_GET

            def parse_request(self):
                self.raw_requestline = self.raw_requestline.replace(b"RTSP/1.0", b"HTTP/1.1")
                return super().parse_request()

            def begin(self, headers=(), status=200):
                self.send_response(status)
                for header in dict(headers).items():
                    self.send_header(*header)
                self.end_headers()

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return f"127.0.0.1:{server.server_port}"

    yield start
    over.set()
    for server in servers:
        server.shutdown()
        server.server_close()
