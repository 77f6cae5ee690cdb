"""Scoring: speed, memory, and how often the intervals are right."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import PUBLIC_DATA, Table, best_seconds
from benchmarks.scoring_peers import by_frame, trackeval_results
from benchmarks.scoring_simulation import passage, trials
from uwdash.boxes import Boxes
from uwdash.formats import read_boxes
from uwdash.scoring import compare, intervals, pool, score

_SEQUENCES = ("deepsea-benthic", "deepsea-midwater", "zebrafish-03-front")
_REPEATS = 45
_TRIALS = 500
_FIRST_SCORE = """
import time
from uwdash import Boxes, score
boxes = Boxes.of([1], [[0, 0, 5, 5]], 1)
result = score(boxes, boxes)
result.metrics, result.event_columns, result.blocks
print(time.process_time())
"""


def run() -> list[Table]:
    return [_speed(), _long_video(), _everyday_work(), _coverage()]


def _load(sequence: str, repeats: int = 1) -> tuple[Boxes, Boxes]:
    truth = read_boxes(PUBLIC_DATA / "sequences" / sequence / "gt" / "gt.txt")
    tracks = read_boxes(PUBLIC_DATA / "scoring" / sequence / "tracks.txt")
    frames = max(truth.last_frame, tracks.last_frame)

    def repeated(boxes: Boxes) -> Boxes:
        ids = int(boxes.id.max()) + 1
        return Boxes.concat(
            [
                replace(boxes, frame=boxes.frame + n * frames, id=boxes.id + n * ids)
                for n in range(repeats)
            ]
        )

    return repeated(truth), repeated(tracks)


def _uwdash(truth: Boxes, tracks: Boxes) -> Callable[[], float]:
    def work() -> float:
        result = score(truth, tracks)
        _ = result.events
        return result.metrics["hota"]

    return work


def _motrics(truth: Boxes, tracks: Boxes) -> Callable[[], float]:
    import motrics

    frames = max(truth.last_frame, tracks.last_frame)
    sides = []
    for boxes in (truth, tracks):
        ids, corners = by_frame(boxes, frames)
        sides.append(motrics.Frames([row.tolist() for row in ids], corners))
    return lambda: motrics.evaluate(*sides).hota.hota


def _trackeval(truth: Boxes, tracks: Boxes) -> Callable[[], float]:
    return lambda: trackeval_results(truth, tracks)["HOTA"].mean()


_SCORERS = {"uwdash": _uwdash, "motrics": _motrics, "TrackEval": _trackeval}


def _speed() -> Table:
    rows = []
    for sequence in _SEQUENCES:
        truth, tracks = _load(sequence)
        seconds = best_seconds({name: ready(truth, tracks) for name, ready in _SCORERS.items()})
        times = [f"{1000 * value:.1f} ms" for value in seconds.values()]
        ratio = f"{seconds['motrics'] / seconds['uwdash']:.1f}x"
        rows.append([sequence, f"{len(truth) + len(tracks):,}", *times, ratio])
    return Table(
        "All metrics and events",
        "Warm, on one thread, from boxes in memory; the best of eight turns each. uwdash gives "
        "CLEAR, identity, HOTA, counts, results by species and the events as a DataFrame; the "
        "peers give the first three. The truth is real; the deep-sea tracks come from simulated "
        "detections. Target: 2x motrics on deepsea-benthic.",
        ["Sequence", "Boxes", *_SCORERS, "Against motrics"],
        rows,
    )


def _score_long_video(scorer: str) -> tuple[float, float, float]:
    """CPU seconds, the process's peak memory in GB, and HOTA."""
    _SCORERS[scorer](*_load("deepsea-benthic"))()
    work = _SCORERS[scorer](*_load("deepsea-benthic", _REPEATS))
    start = time.process_time()
    hota = work()
    seconds = time.process_time() - start
    # Not `ru_maxrss`, which a new process inherits from its parent.
    peak_kib = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return seconds, int(peak_kib) * 1024 / 1e9, hota


def _long_video() -> Table:
    results = {}
    for scorer in ("uwdash", "TrackEval"):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            results[scorer] = process.submit(_score_long_video, scorer).result()
    return Table(
        "27,000 frames",
        f"deepsea-benthic, repeated {_REPEATS} times with new ids: 1.3 million true boxes of 4,230 "
        "animals. One warm run each, in CPU time. Memory is the peak of the whole process, with "
        "its libraries and input. Target: 50x TrackEval, in under 1 GB.",
        ["Scorer", "Time", "Memory", "HOTA", "Against TrackEval"],
        [
            [
                name,
                f"{s:.2f} s",
                f"{gb:.2f} GB",
                f"{hota:.6f}",
                f"{results['TrackEval'][0] / s:.0f}x",
            ]
            for name, (s, gb, hota) in results.items()
        ],
    )


def _everyday_work() -> Table:
    truth, tracks = _load("deepsea-benthic")
    totals, blocks = score(truth, tracks).totals, [score(*passage(0, 5000)).blocks]
    seconds = best_seconds(
        {
            "`headline`, as in a tuning trial": lambda: score(truth, tracks).headline,
            "`metrics`, with the `motmetrics` protocol": lambda: (
                score(truth, tracks, protocol="motmetrics").metrics
            ),
            "`pool` of 1,000 videos": lambda: pool([totals] * 1000),
            "`pool` without species, for each of 1,000 runs": lambda: [
                pool([totals], species=False) for _ in range(1000)
            ],
            "`intervals` and `compare`, for each of 100 runs": lambda: [
                (intervals(blocks), compare(blocks, blocks)) for _ in range(100)
            ],
        },
        rounds=3,
    )
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"NUMBA_CACHE_DIR": empty}
        for start in ("compiling", "already compiled"):
            output = subprocess.check_output([sys.executable, "-c", _FIRST_SCORE], env=environment)
            seconds[f"A new process's first score, {start} (CPU time)"] = float(output)
    return Table(
        "Everyday work",
        "On deepsea-benthic; the intervals on about 40 blocks of simulated footage. Targets: "
        "intervals for 100 runs in 0.2 s, and compiling in 15 s.",
        ["Work", "Time"],
        [[work, f"{1000 * value:,.1f} ms"] for work, value in seconds.items()],
    )


def _coverage() -> Table:
    rows = []
    for frames, videos in ((550, 1), (2000, 1), (300, 3), (150, 6)):
        covered, differed = trials(frames, videos, _TRIALS)
        shares = np.concatenate([covered.mean(0), differed.mean(0)])
        rows.append([f"{videos} of {frames:,} frames", len(covered), *(f"{s:.1%}" for s in shares)])
    metrics = ("MOTA", "IDF1", "HOTA")
    return Table(
        "Intervals",
        f"{_TRIALS} seeded trials a row on simulated footage: animals stay 10 to 49 frames and "
        "differ in difficulty, and two equally good trackers lose, switch and misplace them for "
        "runs of frames. The true scores come from 360,000 frames. Targets: the 95% intervals "
        "cover the true score in 90% to 98% of trials, and at most 8% call the trackers different.",
        [
            "Videos",
            "Trials with intervals",
            *(f"{metric} covered" for metric in metrics),
            *(f"{metric} differs" for metric in metrics),
        ],
        rows,
    )
