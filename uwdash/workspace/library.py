"""Adding videos, truth, detections and other programs' tracks to a workspace."""

from collections.abc import Iterable
from itertools import count
from typing import Any

from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.frames import FrameRanges
from uwdash.hashing import hash_boxes, hash_of
from uwdash.sequences import Sequence, check_fit
from uwdash.trackers.core.sampling import sampling_step
from uwdash.workspace import Workspace, name_key
from uwdash.workspace.origins import origin_of
from uwdash.workspace.records import Basis, Detections, Record, Run, Video
from uwdash.workspace.video_files import describe_file


def add_sequence(
    workspace: Workspace,
    sequence: Sequence,
    frames: FrameRanges | None = None,
    truth_made_from: str | None = None,
) -> Video:
    """Add a sequence whole or not at all. A known one gets the new truth and detections."""
    footage, name = sequence.footage, sequence.name.strip()
    file = describe_file(workspace, footage.video) if footage.video else {}
    with workspace.catalog.lock:
        video = _known_or_new(workspace, name, sequence, file)
        basis = workspace.catalog.all(Basis).get(video.basis_id) or Basis(
            video_id=video.id, frames=str(FrameRanges.span(1, video.frame_count))
        )
        for read in sequence.detections.values():
            check_fit(read.boxes, video.name, video.frame_count, "detections")
        if sequence.truth and not _is_superseded(workspace, video, sequence):
            basis = _with_truth(
                workspace, video, basis, sequence.truth.boxes, frames, truth_made_from
            )
        elif frames:
            basis = basis.changed(frames=_checked_frames(frames, video))
        sets = [
            _detections(workspace, video, label, read.boxes, sequence.simulated_detections)
            for label, read in sequence.detections.items()
        ]
        return _put_basis(workspace, video, basis, *sets)


def set_truth(
    workspace: Workspace,
    video: Video,
    truth: Boxes,
    frames: FrameRanges | None = None,
    made_from: str | None = None,
) -> Video:
    """Make this the video's newest truth. Earlier versions stay, for the links that show them."""
    with workspace.catalog.lock:
        video = workspace.video(video.id)
        basis = _with_truth(workspace, video, workspace.basis(video), truth, frames, made_from)
        return _put_basis(workspace, video, basis)


def change_basis(workspace: Workspace, video: Video, **changes: Any) -> Video:
    """Set the video's scored `frames` (as text), annotated `taxa`, `zones` or `species_map`."""
    if "frames" in changes:
        changes["frames"] = _checked_frames(FrameRanges.parse(changes["frames"]), video)
    with workspace.catalog.lock:
        video = workspace.video(video.id)
        return _put_basis(workspace, video, workspace.basis(video).changed(**changes))


def add_detections(
    workspace: Workspace,
    video: Video,
    name: str,
    boxes: Boxes,
    frames_per_second: float | None = None,
) -> Detections:
    check_fit(boxes, video.name, video.frame_count, "detections")
    with workspace.catalog.lock:
        added = _detections(workspace, workspace.video(video.id), name, boxes, simulated=False)
        added = added.changed(frames_per_second=frames_per_second or added.frames_per_second)
        workspace.catalog.put(added)
    return added


def add_results(workspace: Workspace, video: Video, name: str, tracks: Boxes) -> Run:
    """Enter another program's tracks as a run. Runs of one name on several videos are pooled."""
    check_fit(tracks, video.name, video.frame_count, "tracks")
    key = hash_boxes(tracks)
    with workspace.catalog.lock:
        others = [run for run in workspace.runs(video) if run.imported and run.tracks != key]
        name = _unused_name(name.strip() or "imported", (run.tracker for run in others))
        workspace.artifacts.write_boxes("tracks", key, tracks)
        workspace.artifacts.write_summary("tracks", key, {})
        run = Run(
            id=hash_of(video.id, name, key),
            video_id=workspace.video(video.id).id,
            config_id=hash_of("imported", name),
            tracker=name,
            imported=True,
            simulated=video.simulated,
            tracks=key,
            output_hash=key,
            box_count=len(tracks),
        )
        workspace.catalog.put(run)
    return run


def change_video(
    workspace: Workspace, video: Video, name: str | None = None, tags: Iterable[str] | None = None
) -> Video:
    with workspace.catalog.lock:
        video = workspace.video(video.id)
        if name is not None:
            if (other := _named(workspace, name.strip())) and other.id != video.id:
                raise InputError(f"Another video is already named {other.name!r}.")
            video = video.changed(name=name.strip())
        if tags is not None:
            video = video.changed(tags=sorted({tag.strip() for tag in tags} - {""}))
        workspace.catalog.put(video)
    return video


def unused_video_name(workspace: Workspace, name: str) -> str:
    return _unused_name(name, (video.name for video in workspace.videos))


def usual_frames(truth: Boxes, frame_count: int, basis: Basis | None = None) -> FrameRanges:
    """The frames that new truth is scored on, unless the user says otherwise."""
    whole = FrameRanges.span(1, frame_count)
    # A correction of partial truth is still partial, unless it says or shows otherwise.
    if basis and (
        hash_boxes(truth) == basis.truth
        or (not truth.stated.frames and basis.scored_frames.contains(truth.frame).all())
    ):
        return basis.scored_frames & whole
    return (truth.stated.frames or whole) & whole


def _named(workspace: Workspace, name: str) -> Video | None:
    return next((v for v in workspace.videos if name_key(v.name) == name_key(name)), None)


def _known_or_new(
    workspace: Workspace, name: str, sequence: Sequence, file: dict[str, str]
) -> Video:
    footage, content = sequence.footage, file.get("content_hash")
    if known := _named(workspace, name):
        if (known.content_hash, known.frame_count) != (content, footage.frame_count):
            raise InputError(f"Other footage is already named {known.name!r}. Choose another name.")
        return known.changed(**file)
    # The id does not depend on the workspace, so a colleague's copy gets the same run hashes.
    ids = (hash_of(name, content, footage.frame_count, attempt) for attempt in count())
    width, height = footage.size or (None, None)
    return Video.checked(
        id=next(id for id in ids if id not in workspace.catalog.all(Video)),
        name=name,
        frame_count=footage.frame_count,
        width=width,
        height=height,
        fps=footage.fps,
        simulated=sequence.simulated,
        **file,
    )


def _is_superseded(workspace: Workspace, video: Video, sequence: Sequence) -> bool:
    """Adding detections to a folder's video must not bring back the folder's old truth."""
    if not (sequence.truth and sequence.own_truth and video.basis_id):
        return False
    older = {basis.truth for basis in workspace.bases(video)} - {workspace.basis(video).truth}
    return hash_boxes(sequence.truth.boxes) in older


def _with_truth(
    workspace: Workspace,
    video: Video,
    basis: Basis,
    truth: Boxes,
    frames: FrameRanges | None,
    made_from: str | None,
) -> Basis:
    check_fit(truth, video.name, video.frame_count, "truth")
    usual = usual_frames(truth, video.frame_count, basis)
    scored = _checked_frames(truth.stated.without_skipped(frames) if frames else usual, video)
    if hash_boxes(truth) == basis.truth:
        return basis.changed(frames=scored, truth_made_from=made_from or basis.truth_made_from)
    return basis.changed(
        truth=workspace.artifacts.add_input(truth),
        truth_version=max((old.truth_version for old in workspace.bases(video)), default=0) + 1,
        truth_made_from=made_from or origin_of(workspace, basis, truth),
        frames=scored,
    )


def _put_basis(workspace: Workspace, video: Video, basis: Basis, *others: Record) -> Video:
    basis = Basis(**basis.model_dump(exclude={"created"})).identified()
    video = video.changed(basis_id=basis.id)
    workspace.catalog.put(video, workspace.catalog.all(Basis).get(basis.id, basis), *others)
    return video


def _detections(
    workspace: Workspace, video: Video, name: str, boxes: Boxes, simulated: bool
) -> Detections:
    key, known = workspace.artifacts.add_input(boxes), workspace.detection_sets(video)
    if same := next((found for found in known if found.boxes == key), None):
        return same
    name = _unused_name(name.strip() or "detections", (found.name for found in known))
    return Detections.checked(
        id=hash_of(video.id, key),
        video_id=video.id,
        name=name,
        boxes=key,
        box_count=len(boxes),
        step=sampling_step(boxes),
        simulated=simulated,
    )


def _unused_name(name: str, taken: Iterable[str]) -> str:
    used = set(map(name_key, taken))
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in names if name_key(candidate) not in used)


def _checked_frames(frames: FrameRanges, video: Video) -> str:
    if not frames or frames.last > video.frame_count:
        raise InputError(
            f"The annotated frames must lie within the {video.frame_count:,} of {video.name}."
        )
    return str(frames)
