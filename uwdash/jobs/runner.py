"""Jobs: queued in the catalog, run by the process that holds their lock, resumed by any other."""

import logging
import queue
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import Timeout

from uwdash import limits
from uwdash.errors import InputError, explain
from uwdash.hashing import hash_of
from uwdash.jobs.execution import Watcher, save, see_through
from uwdash.jobs.requests import REQUESTS, Chore, Request
from uwdash.jobs.status import set_status
from uwdash.jobs.tasks import Work, Workers
from uwdash.jobs.work import pinned, plan_work
from uwdash.jobs.workers import LocalWorkers
from uwdash.workspace import Workspace
from uwdash.workspace.records import Job

JOBS_AT_ONCE = 3
FINISHED_JOBS_KEPT = 200
RESUME_SECONDS = 10

log = logging.getLogger(__name__)


class Runner:
    """Use it in a `with` block, or `close` it."""

    def __init__(self, workspace: Workspace, scheduler: str | None = None) -> None:
        self.workspace = workspace
        self._local: Workers = LocalWorkers()
        self._workers = _cluster(scheduler) if scheduler else self._local
        self._closing = threading.Event()
        self._lanes: dict[bool, queue.SimpleQueue[str]] = {}
        self._queued: set[str] = set()
        self._lock = threading.Lock()

    def __enter__(self) -> Runner:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the workers. Unfinished jobs stay in the catalog, to be resumed."""
        self._closing.set()
        for workers in {self._local, self._workers}:
            workers.close()

    def run(self, request: Request, watch: Watcher | None = None) -> Job:
        """Do a job in this thread, and return it finished."""
        job, work = self._new_job(request)
        with self.workspace.artifacts.lock(job.id):
            if not work.tasks:
                save(self.workspace, work.records)
                return job.changed(status="done", result=work.result())
            self._enter(job := job.changed(status="running"))
            try:
                self._see_through(job, work, watch)
            except KeyboardInterrupt:
                set_status(self.workspace, job.id, "cancelled")
                raise
        return self.workspace.catalog.get(Job, job.id)

    def submit(self, request: Request) -> Job:
        """Queue a job and return at once. A request that cannot work is refused here."""
        job, work = self._new_job(request)
        if not (work.tasks or work.records):
            job = job.changed(status="done", result=work.result())
        self._enter(job)
        self._queue(job)
        return job

    def ensure(self, chore: Chore) -> Job:
        """Submit a chore whose output is missing, unless it is under way or has failed."""
        job = self.workspace.catalog.all(Job).get(hash_of(pinned(self.workspace, chore)))
        return job if job and (job.active or job.status == "failed") else self.submit(chore)

    def wait(self, job_id: str, seconds: float = float("inf")) -> Job:
        """The job once it has finished, or as it is after so many seconds."""
        deadline = time.monotonic() + seconds
        while (job := self.workspace.catalog.get(Job, job_id)).active:
            if time.monotonic() > deadline or self._closing.wait(0.03):
                break
        return job

    def retry(self, job_id: str) -> Job:
        """Queue a failed or cancelled job again. What it had finished is not computed again."""
        job = set_status(self.workspace, job_id, "queued", when=("failed", "cancelled"))
        self._queue(job)
        return job

    def keep_resuming(self) -> None:
        """From now on, take over every unfinished job whose owner has gone."""

        def watch() -> None:
            while not self._closing.is_set():
                with _logged():
                    for job in self.workspace.catalog.all(Job).values():
                        self._queue(job)
                self._closing.wait(RESUME_SECONDS)

        threading.Thread(target=watch, daemon=True).start()

    def _new_job(self, request: Request) -> tuple[Job, Work]:
        request = pinned(self.workspace, request)
        work = plan_work(self.workspace, request)
        id = hash_of(request) if isinstance(request, Chore) else secrets.token_hex(10)
        return Job(id=id, title=work.title, request=request.model_dump(mode="json")), work

    def _enter(self, job: Job) -> None:
        catalog = self.workspace.catalog
        with catalog.lock:
            jobs = [other for other in catalog.all(Job).values() if other.id != job.id]
            if sum(other.active for other in jobs) >= limits.QUEUED_JOBS:
                raise InputError(
                    f"The queue is full, with {limits.QUEUED_JOBS:,} jobs. Wait, or cancel some."
                )
            # What a search or a training found is in its job alone, so those jobs stay.
            old = [j for j in jobs if not j.active and j.request["kind"] not in ("tune", "train")]
            catalog.commit(put=[job], delete=old[:-FINISHED_JOBS_KEPT])

    def _queue(self, job: Job) -> None:
        with self._lock:
            if not job.active or job.id in self._queued:
                return
            self._queued.add(job.id)
            lane = _is_chore(job)
            if lane not in self._lanes:
                self._lanes[lane] = queue.SimpleQueue()
                for _ in range(JOBS_AT_ONCE):
                    threading.Thread(target=self._serve, args=[lane], daemon=True).start()
            self._lanes[lane].put(job.id)

    def _serve(self, lane: bool) -> None:
        while job_id := self._lanes[lane].get():
            with self._lock:
                self._queued.discard(job_id)
            with _logged():
                self._take(job_id)

    def _take(self, job_id: str) -> None:
        try:
            owner = self.workspace.artifacts.lock(job_id).acquire(timeout=0.2)
        except Timeout:
            return
        with owner:
            if self._closing.is_set():
                return
            set_status(self.workspace, job_id, "cancelled", when=("cancelling",))
            job = set_status(self.workspace, job_id, "running", when=("queued",))
            if job.status != "running":
                return
            try:
                work = plan_work(self.workspace, REQUESTS.validate_python(job.request))
                self._see_through(job, work)
            except Exception as error:
                if not self._closing.is_set():
                    set_status(self.workspace, job_id, "failed", error=explain(error))

    def _see_through(self, job: Job, work: Work, watch: Watcher | None = None) -> None:
        workers = self._local if _is_chore(job) else self._workers
        see_through(self.workspace, job, work, workers, self._closing, watch)


def _cluster(scheduler: str) -> Workers:
    from uwdash.jobs.cluster import DaskWorkers

    return DaskWorkers(scheduler)


def _is_chore(job: Job) -> bool:
    return job.request["kind"] in ("rescore", "preview", "overlay")


@contextmanager
def _logged() -> Iterator[None]:
    """A background thread must outlive a full disk: the job is resumed once there is room."""
    try:
        yield
    except (OSError, InputError) as error:
        log.warning("A job has to wait: %s", error)
