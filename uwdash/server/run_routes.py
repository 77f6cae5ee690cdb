"""Finished runs: their tracks, metrics, events and counts."""

from typing import Annotated, Any, Literal

from anyio import to_thread
from fastapi import APIRouter, Depends, Query, Request, Response

from uwdash.errors import InputError
from uwdash.formats.spreadsheet import table_csv
from uwdash.frames import FrameRanges
from uwdash.jobs.reports import describe_run
from uwdash.jobs.requests import RescoreRequest
from uwdash.scoring import Line, ScoreConfig, count, score
from uwdash.server.downloads import boxes_download, file_download
from uwdash.server.lookups import RunInPath, RunOnBasis, usual_basis
from uwdash.server.waiting import finish_chore
from uwdash.ui.site import site
from uwdash.workspace import cleanup, results
from uwdash.workspace.records import Run, Score

router = APIRouter(prefix="/runs", tags=["Runs"])

TableFormat = Literal["json", "csv", "parquet"]


async def _score(
    request: Request,
    of: RunInPath,
    iou: Annotated[float, Query(description="The overlap that makes a match.")] = 0.5,
    protocol: Literal["trackeval", "motmetrics"] = "trackeval",
    match_species: Annotated[bool, Query(description="A match needs the right name.")] = False,
) -> Score:
    """The run's score on these terms. A missing one is computed, without tracking again."""
    config = ScoreConfig.checked(iou=iou, protocol=protocol, match_species=match_species)
    wanted = site().workspace, results.require_done(of.run), of.basis, config
    while not (found := await to_thread.run_sync(results.find_score, *wanted)):
        chore = RescoreRequest(pairs=((of.run.id, of.basis.id),), scoring=config)
        await finish_chore(request, chore)
    return found


Scored = Annotated[Score, Depends(_score)]


@router.get("")
def list_runs(
    video: Annotated[str | None, Query(description="Only this video's.")] = None,
    tracker: Annotated[str | None, Query(description="Only this tracker's.")] = None,
) -> list[dict[str, Any]]:
    """The runs, with the metrics that are stored for the default IoU and protocol."""
    workspace = site().workspace
    videos = [workspace.video(video)] if video else workspace.videos
    runs = [run for one in videos for run in workspace.runs(one) if tracker in (None, run.tracker)]
    return [describe_run(workspace, run, usual_basis(run), ScoreConfig()) for run in runs]


@router.get("/{run_id}")
def get_run(of: RunInPath) -> dict[str, Any]:
    """One run: its settings, its time, and why it failed or found nothing."""
    return describe_run(site().workspace, of.run, of.basis, ScoreConfig())


@router.delete("/{run_id}")
def delete_run(run_id: str) -> dict[str, Any]:
    """Delete a run with its scores and flags."""
    workspace = site().workspace
    deletion = cleanup.run_deletion(workspace, [workspace.catalog.get(Run, run_id)])
    cleanup.delete(workspace, deletion)
    return {"deleted": True, "summary": deletion.summary}


@router.get("/{run_id}/tracks", response_class=Response)
def download_tracks(of: RunInPath, format: str = "frame-json") -> Response:
    """The tracks, in any of `/api/formats`."""
    tracks = results.tracks_of(site().workspace, of.run, of.basis)
    return boxes_download(tracks, of.video, of.file_stem, format)


@router.get("/{run_id}/metrics")
def get_metrics(of: RunInPath, scored: Scored) -> dict[str, Any]:
    """The run with its `metrics`. Another IoU or protocol rescores it, without tracking again."""
    config = ScoreConfig(**scored.model_dump(include=set(ScoreConfig.model_fields)))
    return describe_run(site().workspace, of.run, of.basis, config)


@router.get("/{run_id}/events", response_class=Response)
def download_events(of: RunInPath, scored: Scored, format: TableFormat = "json") -> Response:
    """A row for each match, false positive, miss and identity switch."""
    return _table(of, scored, "events", format)


@router.get("/{run_id}/animals", response_class=Response)
def download_animals(of: RunInPath, scored: Scored, format: TableFormat = "json") -> Response:
    """A row for each true animal, with its coverage."""
    return _table(of, scored, "animals", format)


@router.get("/{run_id}/counts")
def get_counts(
    of: RunInPath,
    line: Annotated[str | None, Query(description="Count crossings of x1,y1,x2,y2.")] = None,
    dead_band: Annotated[float, Query(description="Pixels past the line for a crossing.")] = 10,
    area: Annotated[float | None, Query(description="The surveyed area, for density.")] = None,
) -> dict[str, Any]:
    """Individuals, MaxN and MeanCount by species.

    `counts` covers every tracked frame and needs no truth. With truth, `scored` holds the counts
    of the `truth` and of the `tracks` on the annotated frames, and the `error` between them.
    """
    workspace, basis = site().workspace, of.basis
    tracks, truth = results.tracks_of(workspace, of.run, basis), results.truth_of(workspace, basis)
    crossed = _line(line, dead_band) if line else None
    frames = FrameRanges.span(*of.run.span or (1, of.video.frame_count))
    scored = None
    if truth is not None and basis.admits(of.run):
        result = score(truth, tracks, frames=basis.scored_frames, taxa=basis.taxa)
        scored = result.counts(line=crossed, area=area)
    counts = count(tracks, frames=frames, line=crossed, area=area)
    return {"simulated": of.run.simulated, "counts": counts, "scored": scored}


def _line(text: str, dead_band: float) -> Line:
    if len(ends := text.split(",")) != 4:
        raise InputError(f"The line is {text!r}. Write it as x1,y1,x2,y2.")
    return Line.checked(
        **dict(zip(("x1", "y1", "x2", "y2"), ends, strict=True)), dead_band=dead_band
    )


def _table(
    of: RunOnBasis, scored: Score, name: results.ScoreTable, format: TableFormat
) -> Response:
    table = results.score_table(site().workspace, scored, name)
    if format == "json":
        text = table.to_json(orient="records", double_precision=15)
        return Response(text, media_type="application/json")
    content = table_csv(table) if format == "csv" else table.to_parquet(index=False)
    return file_download(content, f"{of.file_stem}-{name}.{format}")
