"""Waiting for a job without holding a thread, so that long calls cannot stall the pages."""

import time

import anyio
from anyio import to_thread
from fastapi import HTTPException, Request

from uwdash.jobs.requests import Chore
from uwdash.ui.site import site
from uwdash.workspace.records import Job

POLL_SECONDS = 0.05


async def wait_for(request: Request, job: Job, seconds: float = float("inf")) -> Job:
    """The job once it has finished, the time is up or the client has gone. It runs on."""
    deadline = time.monotonic() + seconds
    while job.active and time.monotonic() < deadline and not await request.is_disconnected():
        await anyio.sleep(POLL_SECONDS)
        job = await to_thread.run_sync(site().workspace.catalog.get, Job, job.id)
    return job


async def finish(request: Request, job: Job) -> Job:
    job = await wait_for(request, job)
    if job.status != "done":
        raise HTTPException(409, job.error or f"Job {job.id} is {job.status}.")
    return job


async def finish_chore(request: Request, chore: Chore) -> None:
    await finish(request, await to_thread.run_sync(lambda: site().runner.ensure(chore)))
