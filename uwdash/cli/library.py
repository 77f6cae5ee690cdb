"""Adding to a workspace, and listing what it holds."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from uwdash.cli import options
from uwdash.cli.console import note, print_table

if TYPE_CHECKING:
    from uwdash.sequences import Sequence


def add(
    source: options.SourceArgument,
    name: Annotated[
        str | None, Option(help="Under a name that it already has, a video gets the new files.")
    ] = None,
    truth: Annotated[Path | None, Option(help="The annotations to score against.")] = None,
    detections: Annotated[Path | None, Option(help="A detector's boxes.")] = None,
    frames: options.FramesOption = None,
    detections_name: Annotated[str | None, Option(help="Default: the file's name.")] = None,
    results: Annotated[
        list[Path] | None, Option(help="Another program's tracks, to rank. Can be repeated.")
    ] = None,
    truth_made_from: Annotated[
        str | None, Option(metavar="TRACKER", help="The tracker whose output the truth began as.")
    ] = None,
    tag: Annotated[list[str] | None, Option(help="A tag to filter by. Can be repeated.")] = None,
    part: options.PartOption = None,
    allow_empty: Annotated[
        bool, Option("--allow-empty", help="An empty file means that there is no animal.")
    ] = False,
    folder: options.WorkspaceOption = None,
) -> None:
    """Add a video or sequence with its truth and detections. --frames: the annotated frames."""
    from uwdash.formats import read_annotations
    from uwdash.frames import FrameRanges
    from uwdash.sequences import check_fit, read_sequence
    from uwdash.workspace import Workspace
    from uwdash.workspace.library import add_results, add_sequence, change_video

    annotated = FrameRanges.parse(frames) if frames else None
    least_length = annotated.last if annotated else 0
    sequence = read_sequence(source, truth, detections, part, allow_empty, least_length)
    sets = {detections_name or label: read for label, read in sequence.detections.items()}
    sequence = replace(sequence, name=name or sequence.name, detections=sets)
    tracks = [
        read_annotations(file, sequence.footage, role="tracks", part=part) for file in results or ()
    ]
    for read in tracks:
        check_fit(read.boxes, sequence.name, sequence.footage.frame_count, "tracks")

    workspace = Workspace(folder)
    video = add_sequence(workspace, sequence, annotated, truth_made_from)
    for file, read in zip(results or (), tracks, strict=True):
        add_results(workspace, video, file.stem, read.boxes)
    if tag:
        change_video(workspace, video, tags=[*video.tags, *tag])
    _print_import_check(sequence)
    basis = workspace.basis(video)
    parts = [f"{video.frame_count:,} frames" + ("" if video.path else ", no video")]
    if basis.truth:
        parts.append(f"truth version {basis.truth_version}, scored on frames {basis.frames}")
    parts += [f"detections {found.name!r}" for found in workspace.detection_sets(video)]
    print(f"Added {video.name}: {'; '.join(parts)}.")


def _print_import_check(sequence: Sequence) -> None:
    from uwdash.alignment import check_alignment

    truth = sequence.truth.boxes if sequence.truth else None
    files = [("Truth", sequence.truth)] if sequence.truth else []
    files += [("Detections", read) for read in sequence.detections.values()]
    for role, read in files:
        note(f"{role}: {len(read.boxes):,} boxes, read as {read.format}.")
        doubts = check_alignment(read.boxes, sequence.footage, None if role == "Truth" else truth)
        for text in (*read.notes, *(f"Check this: {doubt.message}" for doubt in doubts)):
            note(f"  {text}")


def videos(as_json: options.JsonOption = False, folder: options.WorkspaceOption = None) -> None:
    """List the workspace's videos."""
    from uwdash.workspace import Workspace

    workspace = Workspace(folder)
    columns = ("name", "frames", "truth_version", "detections", "runs", "simulated", "video")
    rows = [
        (
            video.name,
            video.frame_count,
            workspace.basis(video).truth_version or None,
            ", ".join(found.name for found in workspace.detection_sets(video)),
            sum(run.done for run in workspace.runs(video)),
            video.simulated,
            workspace.footage(video).video,
        )
        for video in workspace.videos
    ]
    if as_json:
        options.print_json([dict(zip(columns, row, strict=True)) for row in rows])
    else:
        print_table(columns, rows)


def relink(
    name: Annotated[str, Argument(help="A video in the workspace.")],
    file: Annotated[Path, Argument(help="Where its file or folder of images is now.")],
    folder: options.WorkspaceOption = None,
) -> None:
    """Point to a video that has moved."""
    from uwdash.workspace import Workspace, video_files

    workspace = Workspace(folder)
    video = video_files.relink(workspace, workspace.video(name), file)
    print(f"{video.name} is now at {workspace.footage(video).video}.")
