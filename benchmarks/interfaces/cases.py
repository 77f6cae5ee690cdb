"""Seeded scenes as files, and workspaces that hold them."""

from pathlib import Path

import av

import uwdash
from benchmarks.interfaces.features import FRAMES, GIVEN, VIDEO_SIZE, Case, Kind
from benchmarks.interfaces.foreign import write_foreign
from uwdash.demo import make_scene
from uwdash.formats.core.format import formats
from uwdash.sequences import read_sequence
from uwdash.workspace import Workspace
from uwdash.workspace.library import add_results, add_sequence


def make_cases(folder: Path, seed: int) -> dict[Kind, list[Case]]:
    return {
        kind: [
            _case(folder / f"{kind}-{n}", kind, seed + n, count) for n, count in enumerate(sizes)
        ]
        for kind, sizes in FRAMES.items()
    }


def stocked(folder: Path, cases: dict[Kind, list[Case]]) -> Workspace:
    """Each case with its given tracks as imported runs. Nothing is scored or cached yet."""
    workspace = Workspace(folder)
    for case in (case for of_kind in cases.values() for case in of_kind):
        video = add_sequence(workspace, read_sequence(case.folder))
        for tracker in GIVEN:
            add_results(
                workspace, video, f"given {tracker}", uwdash.read_boxes(case.tracks(tracker))
            )
    return workspace


def _case(folder: Path, kind: Kind, seed: int, frames: int) -> Case:
    scene = make_scene("benthic-transect", seed, frames, VIDEO_SIZE, in_view=7)
    case = Case(scene.write(folder, video=kind != "boxes"), frames, len(scene.truth))
    for tracker in GIVEN:
        uwdash.write_boxes(uwdash.track(scene.detections, tracker), case.tracks(tracker))
    if kind != "boxes":
        _repack(folder / "video.mp4", case.video)
        return case
    for name, format in formats().items():
        file = folder / "formats" / name / f"truth{format.suffix}"
        file.parent.mkdir(parents=True)
        if format.write:
            uwdash.write_boxes(scene.truth, file, name, scene.footage)
        else:
            write_foreign(scene.truth, file, name, VIDEO_SIZE)
    return case


def _repack(source: Path, out: Path) -> None:
    """Browsers are not given Matroska as it is, so it needs a preview."""
    with av.open(source) as reader, av.open(out, "w") as writer:
        stream = writer.add_stream_from_template(reader.streams.video[0])
        for packet in reader.demux(video=0):
            if packet.dts is not None:
                packet.stream = stream
                writer.mux(packet)
    source.unlink()
