"""What to compare when nobody has said, and what else there is to choose."""

from uwdash.frames import FrameRanges
from uwdash.workspace import Workspace
from uwdash.workspace.records import Basis, Run, Video


def default_videos(workspace: Workspace, need_truth: bool = True) -> list[Video]:
    """The video that was run last, with all others of its kind that have the same runs.

    Real footage comes before simulated, and the two are never pooled.
    """
    runs = {video.id: _done_runs(workspace, video) for video in workspace.videos}
    with_truth = {video.id for video in workspace.videos if workspace.basis(video).truth}

    def standing(video: Video) -> tuple[object, ...]:
        usable = bool(runs[video.id]) and (video.id in with_truth or not need_truth)
        newest = runs[video.id][-1] if runs[video.id] else video
        return usable, bool(runs[video.id]), not video.simulated, newest.created

    def kind(video: Video) -> tuple[bool, bool]:
        return video.simulated, video.id in with_truth

    def settings(video: Video) -> set[tuple[str, str]]:
        several = len({run.detections for run in runs[video.id] if not run.imported}) > 1
        return {
            (run.config_id, run.detections if several or run.detector else "")
            for run in runs[video.id]
        }

    if not runs:
        return []
    last = max(workspace.videos, key=standing)
    wanted = settings(last)
    return [v for v in workspace.videos if kind(v) == kind(last) and settings(v) >= wanted]


def basis_choices(workspace: Workspace, video: Video) -> list[Basis]:
    """The default first: the newest basis, cut to the frames of the last run if it was partial.

    A cut of the newest truth may not be in the catalog yet.
    """
    newest, runs = workspace.basis(video), _done_runs(workspace, video)
    spans = dict.fromkeys(run.span for run in reversed(runs) if run.span)
    cuts = {span: cut for span in spans if (cut := _cut(newest, span))}
    default = cuts.get(runs[-1].span, newest) if runs and runs[-1].span else newest
    choices = [default, newest, *cuts.values(), *reversed(workspace.bases(video))]
    return list({basis.id: basis for basis in choices}.values())


def has_newer_truth(workspace: Workspace, basis: Basis) -> bool:
    return workspace.basis(workspace.video(basis.video_id)).truth_version > basis.truth_version


def _done_runs(workspace: Workspace, video: Video) -> list[Run]:
    return [run for run in workspace.runs(video) if run.done]


def _cut(basis: Basis, span: tuple[int, int]) -> Basis | None:
    frames = basis.scored_frames & FrameRanges.span(*span)
    if not frames:
        return None
    return Basis(**basis.model_dump(exclude={"created"}) | {"frames": str(frames)}).identified()
