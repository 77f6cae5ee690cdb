"""Scoring, converting and counting files of boxes. These commands need no workspace."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from uwdash.cli import options
from uwdash.cli.console import note, print_table

if TYPE_CHECKING:
    from uwdash.boxes import Boxes
    from uwdash.footage import Footage

HEADLINE = ("hota", "mota", "motp", "idf1", "deta", "assa", "loca", "precision", "recall")
HEADLINE_COUNTS = ("tp", "fp", "fn", "idsw", "frag", "mt", "pt", "ml", "count_error")
BY_SPECIES = ("truth_boxes", "tp", "fp", "fn", "idsw", "mota", "idf1", "hota")


def score(
    truth: Annotated[Path, Argument(help="The annotations.")],
    tracks: Annotated[Path, Argument(help="A tracker's output.")],
    frames: options.FramesOption = None,
    iou: options.IouOption = 0.5,
    protocol: options.ProtocolOption = "trackeval",
    match_species: options.MatchSpeciesOption = False,
    as_json: options.JsonOption = False,
    events: Annotated[Path | None, Option(help="Also write every event to this CSV file.")] = None,
    video: options.VideoOption = None,
    size: options.SizeOption = None,
    fps: options.FpsOption = None,
    part: options.PartOption = None,
) -> None:
    """Score tracks against truth."""
    from uwdash import scoring

    if events:
        options.refuse_overwrite(events, truth, tracks, video)
    footage = _footage(video)
    reading: dict[str, Any] = {"size": options.parse_size(size), "fps": fps, "part": part}
    annotated = _read(truth, footage, role="truth", **reading)
    tracked = _read(tracks, footage, role="tracks", **reading)
    result = scoring.score(
        annotated,
        tracked,
        iou=iou,
        protocol=protocol,
        match_species=match_species,
        frames=_frames(frames, annotated, footage),
    )
    if events:
        from uwdash.formats.spreadsheet import table_csv

        options.in_folder(events).write_bytes(table_csv(result.events))
    if as_json:
        options.print_json(result.metrics)
    else:
        _print_metrics(result.metrics, f"{protocol}, IoU {iou:g}")


def _print_metrics(metrics: dict[str, Any], heading: str) -> None:
    from uwdash.scoring.glossary import GLOSSARY

    rows = [(GLOSSARY[key].name, metrics[key]) for key in HEADLINE + HEADLINE_COUNTS]
    print_table(("Metric", heading), rows)
    print()
    print_table(
        ("Species", *(GLOSSARY[key].name for key in BY_SPECIES)),
        [(name, *(of[key] for key in BY_SPECIES)) for name, of in metrics["species"].items()],
    )


def convert(
    file: Annotated[Path, Argument(help="Annotations in any format that uwdash reads.")],
    output: options.OutputOption,
    to: options.FormatOption = None,
    video: options.VideoOption = None,
    size: options.SizeOption = None,
    fps: options.FpsOption = None,
    part: options.PartOption = None,
    labels: Annotated[Path | None, Option(help="Class names, one a line.")] = None,
    first_frame: Annotated[
        int | None, Option(help="The file's number for the video's first frame, if unusual.")
    ] = None,
) -> None:
    """Write annotations in another format."""
    from uwdash.formats import output_format, write_boxes

    output_format(to, output)
    options.refuse_overwrite(output, file, video)
    footage = _footage(video)
    reading: dict[str, Any] = {"size": options.parse_size(size), "fps": fps, "part": part}
    boxes = _read(file, footage, labels=labels, first_frame=first_frame, **reading)
    write_boxes(boxes, output, to, footage)
    note(f"Wrote {len(boxes):,} boxes to {output}.")


def count(
    tracks: Annotated[Path, Argument(help="A tracker's output, or annotations.")],
    frames: options.FramesOption = None,
    line: Annotated[
        tuple[float, float, float, float] | None,
        Option(metavar="X1 Y1 X2 Y2", help="Count the crossings of this line."),
    ] = None,
    dead_band: Annotated[float, Option(help="Pixels past the line that make a crossing.")] = 10,
    area: Annotated[float | None, Option(help="The surveyed area, for density.")] = None,
    video: options.VideoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Count individuals, MaxN and MeanCount by species. No truth is needed."""
    from uwdash.scoring import counts
    from uwdash.scoring.crossings import Line

    footage = _footage(video)
    boxes = _read(tracks, footage, role="tracks")
    ends = dict(zip(("x1", "y1", "x2", "y2"), line or (), strict=False))
    found = counts.count(
        boxes,
        frames=_frames(frames, boxes, footage),
        line=Line.checked(**ends, dead_band=dead_band) if line else None,
        area=area,
    )
    if as_json:
        options.print_json(found)
        return
    measures = [key for key in found if key != "species"]
    rows = [*found["species"].items(), ("All species", found)]
    print_table(("species", *measures), [(name, *(of[m] for m in measures)) for name, of in rows])


def _frames(asked: list[str] | None, boxes: Boxes, footage: Footage | None) -> str | None:
    """Those asked for, else those that the file states, else all of the footage."""
    if asked:
        return ",".join(asked)
    return f"1-{footage.frame_count}" if footage and not boxes.stated.frames else None


def _footage(video: Path | None) -> Footage | None:
    if video is None:
        return None
    from uwdash.formats.sequence import read_source
    from uwdash.sequences import stated_footage

    return stated_footage(read_source(video))


def _read(path: Path, footage: Footage | None, **reading: Any) -> Boxes:
    from uwdash.formats import read_annotations
    from uwdash.sequences import check_fit

    imported = read_annotations(path, footage, **reading)
    if footage and "role" in reading:
        check_fit(imported.boxes, "the video", footage.frame_count, reading["role"])
    for text in imported.notes:
        note(f"{path.name}: {text}")
    return imported.boxes
