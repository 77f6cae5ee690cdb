"""Scoring the runs that a page needs and nobody has scored this way yet."""

from uwdash.analysis.leaderboard import Leaderboard
from uwdash.jobs.requests import RescoreRequest
from uwdash.ui.site import site
from uwdash.workspace.records import Job, Video

PATIENCE_SECONDS = 1.5
"""A page waits this long for scores before it shows progress instead."""


def running_job(videos: list[Video]) -> Job | None:
    """A job that is adding runs to these videos."""
    ids = {video.id for video in videos}
    jobs = site().workspace.catalog.all(Job).values()
    adding = (job for job in jobs if job.active and job.request["kind"] == "run")
    return next((job for job in adding if ids & set(job.request["videos"])), None)


def score_what_is_missing(board: Leaderboard, running: Job | None) -> Job | None:
    """The job that does so, once it has had a moment. One that is under way is not begun again."""
    scoring, runner, results = board.scoring.model_dump(), site().runner, board.unscored
    if running and running.request["scoring"] == scoring:
        # That job scores its own runs.
        results = [result for result in results if result.run.created < running.created]
    if not (pairs := {(result.run.id, result.basis.id) for result in results}):
        return None
    for job in site().workspace.catalog.all(Job).values():
        asked = job.request
        same_kind = job.active and asked["kind"] == "rescore" and asked["scoring"] == scoring
        if same_kind and pairs <= set(map(tuple, asked["pairs"])):
            return job
    job = runner.ensure(RescoreRequest(pairs=tuple(sorted(pairs)), scoring=board.scoring))
    return runner.wait(job.id, PATIENCE_SECONDS)
