"""The features as calls to a running server."""

import httpx

from benchmarks.interfaces.features import Case, Work
from benchmarks.processes import PATIENCE
from uwdash.workspace import Workspace


class Api:
    def __init__(self, workspace: Workspace, client: httpx.Client) -> None:
        self.workspace, self.client = workspace, client

    def read(self, case: Case, format: str) -> Work:
        """As a program's results, which leaves the video's truth and detections as they are."""
        file, path = case.annotations(format), f"/api/videos/{case.name}/results"
        names = {"name": format, "filename": file.name}
        return lambda: _checked(self.client.post(path, params=names, content=file.read_bytes()))

    def track(self, case: Case, tracker: str) -> Work:
        order = {"videos": [case.name], "trackers": [tracker]}

        def work() -> None:
            job = _checked(self.client.post(f"/api/runs?wait={PATIENCE}", json=order)).json()
            assert job["status"] == "done", job["error"]

        return work

    def score(self, case: Case) -> Work:
        return self._get(f"/api/runs/{self._run(case)}/metrics?iou=0.4")

    def preview(self, case: Case) -> Work:
        return self._get(f"/api/videos/{case.name}/playback")

    def overlay(self, case: Case) -> Work:
        return self._get(f"/api/runs/{self._run(case)}/overlay")

    def _run(self, case: Case) -> str:
        return self.workspace.runs(self.workspace.video(case.name))[0].id

    def _get(self, path: str) -> Work:
        return lambda: _checked(self.client.get(path))


def _checked(response: httpx.Response) -> httpx.Response:
    assert response.is_success, response.text
    return response
