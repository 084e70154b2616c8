"""The table's rows, in groups. A row may use what an earlier row of its group wrote."""

from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from benches.real_data import DATA
from benches.speed import calls
from benches.speed.footage import DAVIS, Footage
from benches.speed.table import SCRATCH, Call, Row
from dotsrs.recognition.cues import CUES, SETS

MODEL, INDEX = f"{SCRATCH}/model", f"{SCRATCH}/index"
_numbers = count()


def start(_: Footage) -> Iterator[Row]:
    python, libraries = Call.of("Python alone", calls.imports), Call.of("import av, cv2", calls.imports, "av", "cv2")
    yield Row(Call.of("`dotsrs --help`", calls.command, "--help"), python, "under 0.3 s")
    yield Row(Call.of("`import dotsrs`", calls.imports, "dotsrs"), python)
    yield Row(Call.of("`import dotsrs.tracking`", calls.imports, "dotsrs.tracking"), libraries)


def track(footage: Footage) -> Iterator[Row]:
    for name, target in {"vtest.avi": "6", "box.mp4": "5", "1080p": "8, 400 MB"}.items():
        clip = footage.clip(name)
        command, baseline = _track(name, [clip]), _baseline([clip])
        yield Row(command, baseline, target)
        yield Row(Call.of(f"`dotsrs.track`, {name}", calls.track, clip, {}, on=[clip]), baseline)
        yield Row(_track(name, [clip], "--masks"), baseline, "2.5, 800 MB" if name == "1080p" else "2.5")
        if name == "vtest.avi":
            yield Row(command, Call.of("MOG2", calls.mog2, clip, on=[clip]))
            masks = Call.of(f"`dotsrs.track(masks=True)`, {name}", calls.track, clip, {"masks": True}, on=[clip])
            yield Row(masks, baseline)
    clip = footage.clip("4K")
    yield Row(_track("4K", [clip]), _decode([clip]), "0.5")


def inputs(footage: Footage) -> Iterator[Row]:
    for name in ("bikes.mp4", "bigbuckbunny.mp4", "person15_walking_d1_uncomp.avi", "empty", "crowd", "1 s"):
        yield Row(_track(name, [footage.clip(name)]), _baseline([footage.clip(name)]))
    for name, clips in {"10 min of 160x120": [footage.clip("10 min")], "500 clips of 1 s": footage.copies(500)}.items():
        yield Row(_track(name, clips), _decode(clips))


def masks(footage: Footage) -> Iterator[Row]:
    yield Row(_track("davis-train", footage.davis(), "--masks"), _baseline(footage.davis()), "2.5")
    clips = DAVIS[1:2] if footage.tiny else DAVIS[:3]
    ours = Call.of(f"masks of {len(clips)} DAVIS clips, without start-up", calls.cut, clips, False)
    yield Row(ours, Call.of("grabCut", calls.cut, clips, True))


def exports(footage: Footage) -> Iterator[Row]:
    clips = [footage.clip("street")]
    plain = _track("street", clips)
    outputs = {
        "--video": {"video": True},
        "--clips": {"clips": True},
        **{f"--format {name}": {"format": name} for name in ("mot", "coco", "csv")},
        "--masks --format coco": {"masks": True, "format": "coco"},
        f"--report {SCRATCH}/a.html": {"report": f"{SCRATCH}/b.html"},
    }
    for options, keywords in outputs.items():
        yield Row(_track("street", clips, *options.split()), plain)
        yield Row(Call.of("the same by `track_batch`", calls.track_batch, clips, _fresh(), keywords, on=clips), plain)


def recognition(footage: Footage) -> Iterator[Row]:
    table, clips = footage.labelled("ucf9", 9, 2)
    predict, baseline = _command("predict, ucf9", clips, "predict", MODEL, *clips), _baseline(clips)
    yield Row(_command("train, ucf9", clips, "train", table, "-o", MODEL), predict, "0.5")
    yield Row(predict, baseline, "2")
    yield Row(Call.of("`Recognizer.fit`", calls.fit, table, _fresh(), on=clips), baseline)
    yield Row(Call.of("`Recognizer.predict`", calls.predict, MODEL, clips, on=clips), baseline)
    yield _load("Recognizer", MODEL)
    street = [footage.clip("street")]
    yield Row(_track("street", street, "--model", MODEL), _track("street", street))
    (table, clips), model = footage.labelled("weizmann-silhouettes", 10, 9), _fresh()
    predict = _command("predict, weizmann-silhouettes", clips, "predict", model, *clips)
    yield Row(_command("train, weizmann-silhouettes", clips, "train", table, "-o", model), predict, "0.5")
    yield Row(predict, _baseline(clips), "2")


def cues(footage: Footage) -> Iterator[Row]:
    yield from _cues(footage, [cue for cue in CUES if cue not in SETS["embedding"]])


def embedding(footage: Footage) -> Iterator[Row]:
    yield from _cues(footage, ["embedding"])


def search(footage: Footage) -> Iterator[Row]:
    table, clips = footage.labelled("covers", 12, 2)
    baseline, queries = _baseline(clips), clips[::4]
    yield Row(_command("index, covers", clips, "index", table, "-o", INDEX), baseline, "1.5")
    yield Row(Call.of("`Index.add`, one by one", calls.index, clips, _fresh(), on=clips), baseline)
    yield Row(_command("search, covers", queries, "search", INDEX, *queries), _baseline(queries))
    yield Row(Call.of("`Index.search`", calls.search, INDEX, queries, on=queries), _baseline(queries))
    (table, clips), large = footage.labelled("categories", 4, 4), _fresh()
    indexing = _command("index --filter none, categories", clips, "index", table, "-o", large, "--filter", "none")
    yield Row(indexing, _decode(clips))
    yield _load("Index", large)
    ours = Call.of("matching one query", calls.match, large, clips[0], False)
    yield Row(ours, Call.of("exact FAISS", calls.match, large, clips[0], True))


def cores(footage: Footage) -> Iterator[Row]:
    alone = ["street, 3 min", "1080p, 1 min", "vtest.avi", "6 min"]
    for name, clips, options in (
        *((name, [footage.clip(name)], []) for name in alone),
        ("--masks, street, 3 min", [footage.clip("street, 3 min")], ["--masks"]),
        ("davis-train", footage.davis(), []),
        ("500 clips of 1 s", footage.copies(500), []),
    ):
        two, one = (
            Call.of(title, function, "track", *clips, "-o", _fresh(), *options, on=clips)
            for title, function in (
                (f"two cores, {name}", calls.command_on_two_cores),
                ("one core", calls.command_on_one_core),
            )
        )
        yield Row(two, one, "1.7")


def latency(footage: Footage) -> Iterator[Row]:
    clip = footage.clip("street")
    for masks in (False, True):
        update = Call.of(f"`Tracker(masks={masks}).update`, street", calls.update, clip, masks, on=[clip])
        yield Row(update, target="3 times the median")
        share = Call.of(f"`track(masks={masks})`, street, one thread", calls.native_share, clip, masks, on=[clip])
        yield Row(share, target="" if masks else "15% in the core")


def scale(footage: Footage) -> Iterator[Row]:
    for verb, name, labels, each in (("train", "ucf9", 3, 3), ("index", "covers", 12, 1)):
        many, few = (
            _command(f"{verb}, {len(clips)} clips", clips, verb, table, "-o", f"{SCRATCH}/{verb}-{times}")
            for times in (10, 1)
            for table, clips in [footage.labelled(name, labels, times * each)]
        )
        yield Row(many, few, "0.83")
    lengths = {name: [footage.clip(name)] for name in ("60 min", "6 min")}
    model, target = f"{SCRATCH}/train-10", "0.9, memory within 10%"
    for options in ([], ["--masks"]):
        yield Row(*(_track(name, clips, *options) for name, clips in lengths.items()), target)
    yield Row(
        *(_command(f"predict, {name}", clips, "predict", model, *clips) for name, clips in lengths.items()), target
    )


USUAL = [start, track, inputs, masks, exports, recognition, cues, search, cores, latency]
GROUPS: dict[str, Callable[[Footage], Iterator[Row]]] = {group.__name__: group for group in (*USUAL, scale, embedding)}


def _cues(footage: Footage, names: list[str]) -> Iterator[Row]:
    table, clips = footage.labelled("ucf9", 2, 2)
    tracking = _track("the same clips", clips)
    for name in names:
        yield Row(_command(f"train --cues {name}", clips, "train", table, "-o", _fresh(), "--cues", name), tracking)


def _fresh() -> str:
    """An output of its own, so that no call skips what another has done."""
    return f"{SCRATCH}/{next(_numbers)}"


def _command(name: str, clips: list[Path], *arguments: object) -> Call:
    return Call.of(name, calls.command, *arguments, on=clips)


def _track(name: str, clips: list[Path], *options: str) -> Call:
    title = " ".join(["track", *(option for option in options if SCRATCH not in option)])
    return _command(f"{title}, {name}", clips, "track", *clips, "-o", _fresh(), *options)


def _baseline(clips: list[Path]) -> Call:
    return Call.of("baseline", calls.baseline, DATA.parent / "tools", clips, on=clips)


def _decode(clips: list[Path]) -> Call:
    return Call.of("decoding", calls.decode, clips, on=clips)


def _load(kind: str, path: str) -> Row:
    return Row(Call.of(f"`{kind}.load`", calls.load, kind, path), Call.of("reading the file", calls.read_bytes, path))
