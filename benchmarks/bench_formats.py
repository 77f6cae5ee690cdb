"""Reading and writing annotation files"""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import motmetrics
import motrics
import numpy as np

from benchmarks.harness import PUBLIC_DATA, Table, best_seconds
from uwdash.boxes import Boxes
from uwdash.formats import read_boxes, writable_formats, write_boxes

_TRUTH = PUBLIC_DATA / "sequences" / "deepsea-benthic" / "gt" / "gt.txt"
_MILLION_COPIES = 35
_TARGET_SECONDS = 1.0


def run() -> list[Table]:
    truth = read_boxes(_TRUTH)
    with tempfile.TemporaryDirectory() as folder:
        return [_mot(truth, Path(folder)), _every_format(truth, Path(folder))]


def _repeated(truth: Boxes, copies: int) -> Boxes:
    frames, ids = truth.last_frame, int(truth.id.max()) + 1
    return Boxes.concat(
        [
            replace(truth, frame=truth.frame + n * frames, id=truth.id + n * ids)
            for n in range(copies)
        ]
    )


def _mot(truth: Boxes, folder: Path) -> Table:
    rows = []
    for copies, rounds in [(1, 7), (_MILLION_COPIES, 1)]:
        boxes, path = _repeated(truth, copies), folder / "gt.txt"
        write_boxes(boxes, path)
        readers: dict[str, Callable[[], object]] = {
            "uwdash": partial(read_boxes, path, role="truth"),
            "motrics": partial(motrics.load_motchallenge, str(path)),
            "py-motmetrics": partial(motmetrics.io.loadtxt, str(path)),
            "numpy.loadtxt": partial(np.loadtxt, path, delimiter=","),
        }
        best = best_seconds(readers, rounds)
        lead = min(best["motrics"], best["py-motmetrics"]) / best["uwdash"]
        times = [f"{seconds * 1000:,.0f} ms" for seconds in best.values()]
        target = "2x" + f", under {_TARGET_SECONDS:g} s" * (copies == _MILLION_COPIES)
        rows.append([f"{len(boxes):,}", *times, f"{lead:.1f}x", target])
    return Table(
        "MOT text",
        "Real truth (deepsea-benthic), and the same repeated with new ids. Best wall time, warm, "
        "side by side. uwdash recognises the format, checks every row, looks for repeated ids and "
        "names the species; its parser may use several cores. `numpy.loadtxt` only parses numbers, "
        "so it is shown as a floor and is not counted as a peer.",
        ["Rows", *readers, "Lead over the faster peer", "Target"],
        rows,
    )


def _every_format(truth: Boxes, folder: Path) -> Table:
    rows = []
    for name, format in writable_formats().items():
        cells = []
        for boxes in (truth, _repeated(truth, 5)):
            path = folder / name / f"boxes{format.suffix}"
            work: dict[str, Callable[[], object]] = {
                "write": partial(write_boxes, boxes, path, name),
                "read": partial(read_boxes, path, role="truth"),
            }
            cells += [f"{s / len(boxes) * 1e6:.2f}" for s in best_seconds(work, 1).values()]
        rows.append([format.title, *cells])
    counts = f"{len(truth):,}", f"{5 * len(truth):,}"
    return Table(
        "Every format that is written",
        "Microseconds a box, on the same real truth and on five copies of it. The target is that "
        "the time for a box does not grow with the file.",
        ["Format", *(f"{verb}, {count} boxes" for count in counts for verb in ("Write", "Read"))],
        rows,
    )
