"""`uwdash track`: from one source to one file, with no workspace."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from uwdash.cli import options
from uwdash.cli.console import note, progress_bar
from uwdash.errors import InputError
from uwdash.jobs import one_video

if TYPE_CHECKING:
    from uwdash.boxes import Boxes
    from uwdash.detect.detector import DetectorConfig
    from uwdash.footage import Footage
    from uwdash.sequences import Sequence
    from uwdash.trackers.core.config import TrackConfig


def track(
    source: options.SourceArgument,
    output: options.OutputOption,
    tracker: Annotated[str, Option(help="See `uwdash trackers`.")] = one_video.TRACKER,
    detections: Annotated[
        Path | None, Option(help="Default: the source's own, else the motion detector's.")
    ] = None,
    detector: options.DetectorOption = None,
    stride: Annotated[int, Option(help="Use the detections of every Nth frame.")] = 1,
    scale: Annotated[float, Option(help="The size at which the tracker sees the image.")] = 1.0,
    settings: options.SetOption = None,
    to: options.FormatOption = None,
    part: options.PartOption = None,
) -> None:
    """Track one video, and write the tracks to a file or draw them on an .mp4."""
    from uwdash.formats import output_format
    from uwdash.trackers.core.config import TrackConfig

    if not (overlay := options.is_overlay(output, to)):
        output_format(to, output)
    if detections and detector:
        raise InputError("Choose --detections or --detector, not both.")
    sequence = _read(source, detections, detector, part, output)
    footage = sequence.footage
    if footage.video is None and overlay:
        raise InputError(f"{source} has no video to draw on.")
    if not detector and one_video.needs_detector(len(sequence.detections)):
        note("No detections were given, so the motion detector looks for animals.")
        detector = "motion"
    parameters = options.parse_settings(settings)
    finder = options.take_detector(detector, parameters)
    config = TrackConfig.checked(tracker=tracker, stride=stride, scale=scale, parameters=parameters)
    config = one_video.with_defaults(config, finder)
    config.resolved(footage)  # A wrong parameter is refused before the detector spends hours.
    tracks = _link(_detections(sequence, finder, config), footage, config)
    _write(tracks, footage, output, to)


def _read(
    source: Path, detections: Path | None, detector: str | None, part: str | None, output: Path
) -> Sequence:
    """The footage, with its detections unless a detector is to find them."""
    from uwdash.formats.sequence import read_source
    from uwdash.sequences import read_sequence

    found = read_source(source)
    options.refuse_overwrite(output, found.video, found.truth, found.detections, detections)
    wanted = None if detector else detections or found.detections
    if not (wanted or found.video):
        raise InputError(f"{source} has no video to detect in. Give --detections.")
    found = replace(found, truth=None, detections=wanted)
    return read_sequence(found, part=part, least_length=1)


def _detections(sequence: Sequence, finder: DetectorConfig | None, config: TrackConfig) -> Boxes:
    if finder is None:
        [read] = sequence.detections.values()
        for text in read.notes:
            note(f"Detections: {text}")
        return read.boxes
    from uwdash.detect.detector import detect

    with progress_bar("Detecting") as progress:
        return detect(sequence.footage, finder, config.steps(sequence.footage), progress)


def _link(boxes: Boxes, footage: Footage, config: TrackConfig) -> Boxes:
    from uwdash.trackers.core.advice import explain_empty
    from uwdash.trackers.core.pipeline import track_footage

    with progress_bar("Tracking") as progress:
        tracks = track_footage(boxes, footage, config, progress)
    if not len(tracks):
        note(explain_empty(boxes, config))
    return tracks


def _write(tracks: Boxes, footage: Footage, output: Path, format: str | None) -> None:
    if options.is_overlay(output, format):
        from uwdash.video.overlay import write_overlay

        with progress_bar("Drawing") as progress:
            write_overlay(footage, tracks, options.in_folder(output), progress)
    else:
        from uwdash.formats import write_boxes

        write_boxes(tracks, output, format, footage)
    note(f"Wrote {len(set(tracks.id.tolist())):,} tracks, {len(tracks):,} boxes, to {output}.")
