"""Takes many runs through one decoding of a video.

OpenCV releases Python's lock, so threads share the frames and spread the animals over the cores.
"""

import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from uwdash.trackers.visual.loop import Loop
from uwdash.trackers.visual.plan import Outcome, Plan, Pulse
from uwdash.trackers.visual.trail import Box, Trail, View, advance
from uwdash.trackers.visual.views import Frame, frames_in_views
from uwdash.video.pixels import scaled_size
from uwdash.video.reading import Video


class Run:
    def __init__(self, plan: Plan, video: Video) -> None:
        self.plan, self.loop = plan, Loop(plan)
        self.view = View(scaled_size(video.size, plan.scale), plan.follower.grey)
        self.overhead_seconds = plan.follower.overhead_seconds(self.view.size)
        self.needs = plan.needed_frames()
        self.end = int(np.flatnonzero(self.needs).max(initial=0))
        self.decode_seconds = self.track_seconds = 0.0
        self.error: Exception | None = None

    def outcome(self) -> Outcome:
        if self.error:
            return Outcome(self.plan.index, error=f"The tracker failed: {self.error!r}")
        decoding = max(0.0, self.decode_seconds)
        return Outcome(self.plan.index, self.loop.tracks(), None, decoding, self.track_seconds)


class Engine:
    def __init__(self, video: Video, plans: Sequence[Plan], cores: int) -> None:
        self._video, self._cores = video, cores
        self._runs = [Run(plan, video) for plan in plans]
        self._helpers = ThreadPoolExecutor(cores)
        self._fraction, self._steps = 0.0, 0
        self._busy: set[Trail] = set()

    def outcomes(self) -> Iterator[Outcome]:
        yield from self._finished(0)
        needed = np.zeros(len(self._video) + 1, np.bool_)
        for run in self._runs:
            needed[: len(run.needs)] |= run.needs
        numbers, views = np.flatnonzero(needed), {run.view for run in self._runs}
        mark = time.process_time()
        for done, frame in enumerate(frames_in_views(self._video, numbers, views, self._cores), 1):
            runs = [run for run in self._runs if run.needs[frame.number]]
            tracking = self._advance_trails(runs, frame) + self._step_loops(runs, frame)
            # The decoder's own threads cannot be timed one by one: decoding is all the rest.
            decoding = time.process_time() - mark - tracking - frame.all_seconds
            for run in runs:
                run.decode_seconds += decoding + frame.seconds[run.view]
            self._fraction, self._steps = done / len(numbers), self._steps + 1
            yield from self._finished(frame.number)
            if not self._runs:
                return
            mark = time.process_time()

    def pulse(self) -> Pulse:
        busy = self._busy.copy()
        waiting = [run for run in self._runs if any(t.trail in busy for t in run.loop.live)]
        return Pulse(self._fraction, self._steps, frozenset(run.plan.index for run in waiting))

    def _finished(self, number: int) -> Iterator[Outcome]:
        finished = [run for run in self._runs if run.error or run.end <= number]
        self._runs = [run for run in self._runs if run not in finished]
        return (run.outcome() for run in finished)

    def _advance_trails(self, runs: list[Run], frame: Frame) -> float:
        """Returns the CPU time spent. Each run is charged in full for the trails that it shares."""
        tasks = _tasks({track.trail for run in runs for track in run.loop.live if track.trail.box})
        work = partial(self._work_through, tasks, frame)
        helpers = [self._helpers.submit(work) for _ in range(min(self._cores, len(tasks)) - 1)]
        seconds = work() + sum(helper.result() for helper in helpers if not helper.cancel())
        for run in runs:
            if run.loop.live:
                run.track_seconds += run.overhead_seconds
            for track in run.loop.live:
                run.track_seconds += track.trail.seconds
                run.error = run.error or track.trail.error
        return seconds

    def _work_through(self, tasks: deque[list[Trail]], frame: Frame) -> float:
        seconds = 0.0
        while True:
            try:
                trails = tasks.popleft()
            except IndexError:
                return seconds
            self._busy.update(trails)
            seconds += advance(trails, frame.images[trails[0].view])
            self._busy.difference_update(trails)
            self._steps += 1

    def _step_loops(self, runs: list[Run], frame: Frame) -> float:
        seeded: dict[tuple[type, View, Box], Trail] = {}

        def trail_from(run: Run, box: Box) -> Trail:
            kind, view = run.plan.follower, run.view
            if (kind, view, box) not in seeded:
                seeded[kind, view, box] = Trail(
                    kind, view, frame.images[view], box, self._video.size
                )
            return seeded[kind, view, box]

        total = 0.0
        for run in runs:
            start = time.thread_time()
            run.loop.step(frame.number, partial(trail_from, run))
            seconds = time.thread_time() - start
            run.track_seconds += seconds
            total += seconds
        return total


def _tasks(trails: set[Trail]) -> deque[list[Trail]]:
    """The slowest first, so that the cores finish together."""
    tasks = defaultdict(list)
    for trail in trails:
        tasks[(trail.kind, trail.view) if trail.kind.together else trail].append(trail)
    return deque(
        sorted(
            tasks.values(), key=lambda task: (-sum(t.seconds for t in task), -task[0].view.size[0])
        )
    )
