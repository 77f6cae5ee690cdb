"""The targets for whole processes."""

import time
from functools import partial
from pathlib import Path

from benchmarks.harness import PUBLIC_DATA, Table, best_seconds
from benchmarks.processes import command, verdict

SEQUENCE = PUBLIC_DATA / "sequences" / "deepsea-benthic"


def whole_commands(folder: Path) -> Table:
    cache, tracks = folder / "compiled", folder / "tracks.txt"
    run = partial(command, NUMBA_CACHE_DIR=str(cache), UWDASH_WORKSPACE=str(folder / "whole"))
    track = partial(run, "track", SEQUENCE, "-o", tracks, "--tracker")
    commands = {
        "--help": (partial(run, "--help"), 0.3),
        "track --tracker remora": (partial(track, "remora"), 1.5),
        "track --tracker bytetrack": (partial(track, "bytetrack"), 1.5),
        "score": (partial(run, "score", SEQUENCE / "gt" / "gt.txt", tracks), 1.5),
        "add": (partial(run, "add", SEQUENCE), None),
        "run, cached after the first": (
            partial(run, "run", SEQUENCE.name, "--tracker", "bytetrack"),
            1.5,
        ),
    }
    first = {}
    for name, (work, _) in commands.items():
        start = time.perf_counter()
        work()
        first[name] = time.perf_counter() - start
    compiled = _files(cache)
    best = best_seconds({name: work for name, (work, _) in commands.items()}, rounds=1)
    rows: list[list[object]] = [
        [
            *(f"`{name}`", f"{first[name]:.2f} s", f"{best[name]:.2f} s"),
            *((f"{limit:g} s", verdict(best[name] <= limit)) if limit else ("none", "")),
        ]
        for name, (_, limit) in commands.items()
    ]
    again = len(_files(cache) - compiled)
    rows.append(["Files of compiled code written", len(compiled), again, 0, verdict(not again)])
    return Table(
        "Whole commands",
        f"On {SEQUENCE.name}: real truth, simulated detections. The first round starts with an "
        "empty compile cache, as after an installation. Later is the better of two more rounds.",
        ["`uwdash`", "First", "Later", "Target", ""],
        rows,
    )


def _files(folder: Path) -> set[tuple[Path, int]]:
    return {(file, file.stat().st_mtime_ns) for file in folder.rglob("*.nb?")}
