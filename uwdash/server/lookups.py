"""From the ids in an address to the workspace's records."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path, Query

from uwdash.errors import InputError
from uwdash.ui.site import site
from uwdash.workspace.records import Basis, Run, Video


@dataclass(frozen=True)
class RunOnBasis:
    run: Run
    basis: Basis
    video: Video

    @property
    def file_stem(self) -> str:
        return f"{self.video.name}-{self.run.tracker}-{self.run.id[:6]}"


def usual_basis(run: Run) -> Basis:
    """The video's current basis or, if the run does not fit that, the newest one that it fits."""
    workspace = site().workspace
    video = workspace.video(run.video_id)
    bases = [workspace.basis(video), *reversed(workspace.bases(video))]
    return next((basis for basis in bases if basis.admits(run)), bases[0])


def _video(video: Annotated[str, Path(description="A video's id or name.")]) -> Video:
    return site().workspace.video(video)


def _run(
    run_id: str,
    basis: Annotated[
        str, Query(description="The truth version, frames and zones to use. Default: the newest.")
    ] = "",
) -> RunOnBasis:
    workspace = site().workspace
    run = workspace.catalog.get(Run, run_id)
    chosen = workspace.catalog.get(Basis, basis) if basis else usual_basis(run)
    if chosen.video_id != run.video_id:
        raise InputError(f"Basis {basis} belongs to another video than this run.")
    return RunOnBasis(run, chosen, workspace.video(run.video_id))


VideoInPath = Annotated[Video, Depends(_video)]
RunInPath = Annotated[RunOnBasis, Depends(_run)]
