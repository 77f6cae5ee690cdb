"""The features as commands. Each is a whole process."""

from functools import partial

from benchmarks.interfaces.features import TRIALS, VIDEO_SIZE, Case, Work
from benchmarks.processes import command
from uwdash.workspace import Workspace


class Cli:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.out = workspace, workspace.folder

    def read(self, case: Case, format: str) -> Work:
        file, size = case.annotations(format), "x".join(map(str, VIDEO_SIZE))
        return self._run("convert", file, "--size", size, "-o", self.out / "boxes.parquet")

    def track(self, case: Case, tracker: str) -> Work:
        return self._run("track", case.folder, "--tracker", tracker, "-o", self.out / "tracks.txt")

    def score(self, case: Case) -> Work:
        return self._run("score", case.truth, case.tracks())

    def overlay(self, case: Case) -> Work:
        run = self.workspace.runs(self.workspace.video(case.name))[0]
        return self._run("export", run.id, "-o", self.out / "overlay.mp4")

    def report(self, case: Case) -> Work:
        return self._run("report", case.name, "-o", self.out / "report.html")

    def tune(self, case: Case) -> Work:
        return self._run("tune", case.name, "--tracker", "bytetrack", "--trials", TRIALS)

    def _run(self, *arguments: object) -> Work:
        return partial(command, *arguments, UWDASH_WORKSPACE=str(self.workspace.folder))
