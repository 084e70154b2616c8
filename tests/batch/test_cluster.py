import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from distributed import Client, LocalCluster

from dotsrs import parallel, track_batch


def start_worker(address, home):
    options = ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    return subprocess.Popen([sys.executable, "-m", "distributed.cli.dask_worker", address, *options], cwd=home)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler's address, and two worker processes that have another current folder."""
    with ExitStack() as stack:
        scheduler = stack.enter_context(
            LocalCluster(
                n_workers=0,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            )
        )
        address, home = scheduler.scheduler_address, tmp_path_factory.mktemp("workers")
        workers = [stack.enter_context(start_worker(address, home)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        with Client(address) as client:
            client.wait_for_workers(2, 60)
        yield address, workers


def test_models_and_indexes_equal_the_local_ones(cluster, demo, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(demo)
    rows = [f"{demo}/things/{label}/{number}.mp4,{label}" for label in ("car", "person") for number in (1, 2)]
    (tmp_path / "few.csv").write_text("\n".join(["path,label", *rows]))

    def answers(name, *options):
        model, index = tmp_path / f"{name}.model", tmp_path / f"{name}.index"
        endings = [
            cli("train", tmp_path / "few.csv", "-o", model, *options),
            cli("index", "posters/comet", "-o", index, *options),
            cli("predict", model, "things/car/3.mp4", "--json", *options),
            cli("search", index, "poster.png", "--json", *options),
            cli("track", "things/car/3.mp4", "-o", tmp_path / name, "--model", model, *options),
        ]
        assert [ending.status for ending in endings] == [0] * 5
        return endings[2].out, endings[3].out, (tmp_path / name / "3/tracks.jsonl").read_text()

    assert answers("remote", "--scheduler", cluster[0]) == answers("local")


@pytest.mark.parametrize("command", ["train", "predict", "index"])
def test_a_worker_that_is_killed_changes_no_answer(command, cluster, demo, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{demo}/things/{label}/{number}.mp4,{label}" for label in ("car", "person") for number in (1, 2, 3)]
    (tmp_path / "few.csv").write_text("\n".join(["path,label", *rows]))

    def answer(name, *options):
        inputs = [demo / "things.model", demo / "things/car"] if command == "predict" else ["few.csv", "-o", name]
        ending = cli(command, *inputs, *options)
        assert ending.status == 0, ending.err
        return ending.out if command == "predict" else (tmp_path / name).read_bytes()

    with Client(cluster[0], set_as_default=False) as client, ThreadPoolExecutor() as pool:
        others = set(client.nthreads())
        with start_worker(cluster[0], tmp_path) as victim:
            try:
                client.wait_for_workers(len(others) + 1, 60)
                remote = pool.submit(answer, "remote", "--scheduler", cluster[0])
                while not any(tasks for worker, tasks in client.processing().items() if worker not in others):
                    assert not remote.done(), "the worker never got a clip"
                    time.sleep(0.005)
            finally:
                victim.kill()
        assert remote.result(60) == answer("local")


def test_results_equal_the_local_ones_also_when_a_worker_is_killed(cluster, walk, cli, tmp_path, monkeypatch, contents):
    """It comes last, as it leaves one worker."""
    address, workers = cluster
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clips").mkdir()
    for number in range(4):
        shutil.copy(walk, f"clips/{number}.mp4")
    (tmp_path / "clips/empty.mp4").touch()
    call = ["track", "clips", "--masks", "--video", "-o"]
    local = cli(*call, "local")
    remote = cli(*call, "remote", "--scheduler", address)
    assert (remote.status, remote.out.replace("remote", "local")) == (1, local.out)
    assert remote.err.endswith("clips/empty.mp4: the file is empty\n4 done, 0 skipped, 1 failed\n")
    assert contents(tmp_path / "remote") == contents(tmp_path / "local")

    def work():
        with parallel.use_scheduler(address):
            return track_batch("clips", "killed", masks=True, video=True)

    with ThreadPoolExecutor() as pool:
        outcomes = pool.submit(work)
        while len(list(tmp_path.glob("killed/*/.dotsrs-draft*/tracks.jsonl"))) < 2:
            assert not outcomes.done(), "the two workers never worked at the same time"
            time.sleep(0.002)
        workers[0].kill()
        assert [outcome.status == "failed" for outcome in outcomes.result(60)] == [False] * 4 + [True]
    assert contents(tmp_path / "killed") == contents(tmp_path / "local")


def test_a_scheduler_that_does_not_answer_gets_one_line(cli, walk, tmp_path, monkeypatch):
    monkeypatch.setattr(parallel.cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        ending = cli("track", walk, "-o", tmp_path, "--scheduler", address)
    assert (ending.status, ending.err) == (1, f"dotsrs: {address}: no scheduler with a worker answered in 0.3 s\n")
