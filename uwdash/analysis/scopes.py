"""What to compare when nobody has said, and what else there is to choose."""

from collections.abc import Sequence
from datetime import datetime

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


def run_since(
    workspace: Workspace, since: datetime, shown: Sequence[Video], need_truth: bool
) -> list[Video]:
    """The default videos, if one that is not shown has been run since that time."""
    default, shown_ids = default_videos(workspace, need_truth), {video.id for video in shown}
    runs = (run for v in default if v.id not in shown_ids for run in _done_runs(workspace, v))
    return default if any(run.created > since for run in runs) else []


def current_bases(workspace: Workspace, video: Video) -> dict[str, Basis]:
    """The newest basis, and its cuts to the frames of partial runs, by id.

    The first admits the last run. A cut of newer truth may not be in the catalog yet.
    """
    newest = workspace.basis(video)
    recorded = [basis.scored_frames for basis in reversed(workspace.bases(video))]
    bases: list[Basis | None] = []
    for span in dict.fromkeys(run.span for run in reversed(_done_runs(workspace, video))):
        # A run on frames 1-100 and 301-400 spans both, and only its own basis knows of the gap.
        own = [frames for frames in recorded if (frames.first, frames.last) == span]
        bases += [_cut(newest, f) for f in own or [FrameRanges.span(*span)]] if span else [newest]
    return {basis.id: basis for basis in [*bases, newest] if basis}


def usual_bases(workspace: Workspace, videos: Sequence[Video]) -> list[Basis]:
    """The frames of the last runs, unless only some of the videos were last run in part.

    A quick try on a few frames of one video must not shrink its share of a pooled score.
    """
    whole = [workspace.basis(video) for video in videos]
    last = [next(iter(current_bases(workspace, video).values())) for video in videos]
    spans = {run.span for video in videos for run in _done_runs(workspace, video)[-1:]}
    ends = {span[1] for span in spans if span}
    # A range that covers all of a short video leaves no span on its runs.
    alike = all(
        one.id != full.id or video.frame_count <= max(ends, default=0)
        for video, one, full in zip(videos, last, whole, strict=True)
    )
    return last if alike else whole


def basis_choices(workspace: Workspace, video: Video) -> list[Basis]:
    """The current bases, and then the earlier ones from the newest down."""
    current = current_bases(workspace, video)
    return [
        *current.values(),
        *(b for b in reversed(workspace.bases(video)) if b.id not in current),
    ]


def has_newer_truth(workspace: Workspace, basis: Basis) -> bool:
    return workspace.basis(workspace.video(basis.video_id)).truth_version > basis.truth_version


def _done_runs(workspace: Workspace, video: Video) -> list[Run]:
    return [run for run in workspace.runs(video) if run.done]


def _cut(basis: Basis, wanted: FrameRanges) -> Basis | None:
    if not (frames := basis.scored_frames & wanted):
        return None
    return Basis(**basis.model_dump(exclude={"created"}) | {"frames": str(frames)}).identified()
