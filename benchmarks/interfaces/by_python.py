"""The features as a script calls them. Imports are part of a cold start, so they stand inside."""

import time
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import psutil

import uwdash
from benchmarks.interfaces.features import GIVEN, TRIALS, VIDEO_SIZE, Case, Feature, Work
from benchmarks.processes import Cost, cost_of, family


def costs_here(workspace: Path, feature: Feature, cases: list[Case]) -> list[Cost]:
    """Call it in a fresh process. The cold case includes readying it, and so all imports."""
    costs: list[Cost] = []
    for case in cases:
        start = time.perf_counter()
        work = getattr(Python(workspace), feature.method)(case, *feature.arguments)
        cost = cost_of(work, lambda: family(psutil.Process()))
        costs.append(cost if costs else replace(cost, seconds=time.perf_counter() - start))
    return costs


class Python:
    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace

    def read(self, case: Case, format: str) -> Work:
        return lambda: uwdash.read_boxes(case.annotations(format), size=VIDEO_SIZE)

    def track(self, case: Case, tracker: str) -> Work:
        video = case.video if case.video.exists() else None
        return lambda: uwdash.track(uwdash.read_boxes(case.detections), tracker, video=video)

    def score(self, case: Case) -> Work:
        return lambda: uwdash.score(*map(uwdash.read_boxes, (case.truth, case.tracks()))).metrics

    def intervals(self, case: Case) -> Work:
        from uwdash.scoring.uncertainty import compare, intervals

        import_module("scipy.special")  # Or the first footage that is long enough would pay for it.
        truth = uwdash.read_boxes(case.truth)
        a, b = (uwdash.score(truth, uwdash.read_boxes(case.tracks(name))) for name in GIVEN)
        return lambda: (intervals(a.blocks), intervals(b.blocks), compare(a.blocks, b.blocks))

    def crops(self, case: Case) -> Work:
        from uwdash.video.crops import crops

        truth = uwdash.read_boxes(case.truth)
        rows = slice(0, len(truth), -(-len(truth) // 24))
        return lambda: crops(case.video, truth.frame[rows], truth.xyxy[rows], size=256)

    def preview(self, case: Case) -> Work:
        from uwdash.video import probe
        from uwdash.video.preview import write_preview

        return lambda: write_preview(probe(case.video), self.workspace / "preview.mp4")

    def overlay(self, case: Case) -> Work:
        from uwdash.video import probe
        from uwdash.video.overlay import write_overlay

        tracks = uwdash.read_boxes(case.tracks())
        return lambda: write_overlay(probe(case.video), tracks, self.workspace / "overlay.mp4")

    def report(self, case: Case) -> Work:
        from uwdash.analysis.report import write_report
        from uwdash.scoring.config import ScoreConfig
        from uwdash.workspace import Workspace

        workspace = Workspace(self.workspace)
        bases, out = [workspace.basis(workspace.video(case.name))], self.workspace / "report.html"
        return lambda: write_report(workspace, bases, None, ScoreConfig(), out)

    def tune(self, case: Case) -> Work:
        from uwdash.footage import Footage
        from uwdash.tuning import TuneConfig, TuningVideo, tune

        detections, truth = map(uwdash.read_boxes, (case.detections, case.truth))
        video = TuningVideo(case.name, Footage(case.frames, None, 30), detections, truth)
        return lambda: tune([video], TuneConfig(tracker="bytetrack", trials=TRIALS))
