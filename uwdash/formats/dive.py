"""DIVE's JSON, versions 1 and 2: tracks of key frames, counted from 0."""

from itertools import pairwise
from typing import Any

import numpy as np

from uwdash.boxes import Stated
from uwdash.formats.core.files import File
from uwdash.formats.core.format import Format, Request
from uwdash.formats.core.rows import RowList, Rows, check_box_count


def _tracks(file: File) -> Any:
    return file.json.get("tracks", file.json) if isinstance(file.json, dict) else None


def recognises(file: File) -> bool:
    tracks = _tracks(file)
    if not isinstance(tracks, dict):
        return False
    first = next(iter(tracks.values()), None)
    return "features" in first if isinstance(first, dict) else not tracks and "tracks" in file.json


def read(file: File, request: Request) -> Rows:
    with RowList(lambda at: f"{file.name}, {at}", "fps") as rows:
        fps = float(file.json.get("fps") or 0)
        for key, track in _tracks(file).items():
            rows.at = f"track {key}"
            pairs = track.get("confidencePairs") or [(None, None)]
            species, score = max(pairs, key=lambda pair: float(pair[1] or 0))
            about = track.get("id", track.get("trackId", key)), score, species
            features = [feature for feature in track["features"] if feature and "bounds" in feature]
            rows.ignored["with no box"] += len(track["features"]) - len(features)
            features.sort(key=lambda feature: float(feature["frame"]))
            for feature in features:
                rows.add(feature["frame"], feature["bounds"], *about)
            for before, after in pairwise(features):
                if before.get("interpolate"):
                    _interpolate(rows, before, after, about, file.name)
    return rows.rows(first_frame=0, stated=Stated(fps=fps if 1e-6 < fps < 1e6 else None))


def _interpolate(rows: RowList, before: Any, after: Any, about: tuple, source: str) -> None:
    """DIVE stores no boxes between two key frames, but shows and exports them."""
    first, steps = int(before["frame"]), int(after["frame"]) - int(before["frame"])
    check_box_count(source, len(rows) + steps)
    if steps < 2:
        return
    start, end = np.array([before["bounds"], after["bounds"]], float)
    for step, corners in enumerate(np.linspace(start, end, steps + 1)[1:-1], 1):
        rows.add(first + step, corners.tolist(), *about)
    rows.converted["filled in between key frames"] += steps - 1


FORMATS = (Format("dive", "DIVE JSON", ".json", recognises, read),)
