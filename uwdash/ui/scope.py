"""The choice of videos, truth, scoring and runs that the result pages share.

    board = choose_scope()                        # a Leaderboard
    entry = choose_entry(board.ranked)            # entry.metrics, entry.species, entry.results
    result = choose_result(entry)                 # result.video, .basis, .run, .score
    view.go("review", run=entry.id, video=result.video.id, frame=120)
    view.go("compare", videos=[video.id])         # a fresh scope, as after a run

It scores what is missing, and pins the bases and runs in the page's link.
"""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from uwdash.jobs.requests import RescoreRequest
from uwdash.scoring.config import ScoreConfig
from uwdash.ui import view
from uwdash.ui.jobs import show_job
from uwdash.ui.site import site
from uwdash.ui.text import plain
from uwdash.ui.widgets import empty_state, end_page
from uwdash.workspace import Workspace
from uwdash.workspace.entries import Entry, Result
from uwdash.workspace.labels import basis_label, video_label
from uwdash.workspace.leaderboard import Leaderboard, leaderboard
from uwdash.workspace.records import Basis, Job, Run, Score, Selection, Video
from uwdash.workspace.scopes import basis_choices, default_videos, has_newer_truth

_PATIENCE_SECONDS = 2.0
_PROTOCOLS = {"trackeval": "TrackEval (MOTChallenge)", "motmetrics": "py-motmetrics"}


def choose_scope(need_truth: bool = True) -> Leaderboard:
    """Draw the scope's controls. Where there is nothing to show, say what to do and end the page.

    With `need_truth` some entry is ranked; without it, some entry has tracks.
    """
    workspace = site().workspace
    pin = _pin(workspace)
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    notes = st.container()
    with bar:
        videos = _choose_videos(workspace, need_truth)
        with st.popover("Scoring", icon=":material/rule:"):
            scoring = _choose_scoring()
            bases = [_choose_basis(workspace, video, pin) for video in videos]
        whole = _scored_board(workspace, bases, pin, scoring, notes)
        board = _filter(whole)
    _keep(workspace, whole)
    with notes:
        _say_what_is_newer(workspace, whole, pin)
        _describe(board)
        busy = _show_work(workspace, videos)
    _require_results(board, whole, need_truth, busy)
    return board


def choose_entry(
    entries: Sequence[Entry], label: str = "Run", key: str = "run", default: int = 0
) -> Entry:
    """One of these entries; the default is the one at that position, or else the last."""
    by_id = {entry.id: entry for entry in entries}
    labels = {entry.id: entry.label for entry in entries}
    return by_id[view.choose(label, key, labels, entries[min(default, len(entries) - 1)].id)]


def choose_result(entry: Entry, need_truth: bool = True, key: str = "video") -> Result:
    """One of the entry's videos: those that are scored, or without `need_truth` all with tracks."""
    results = {r.video.id: r for r in entry.results if r.score or (r.run.done and not need_truth)}
    ordered = sorted(results.values(), key=lambda result: result.video.name.casefold())
    return results[view.choose("Video", key, {r.video.id: video_label(r.video) for r in ordered})]


def _pin(workspace: Workspace) -> Selection | None:
    ids = view.get_many("pin")
    if not ids:
        return None
    if pin := workspace.catalog.all(Selection).get(ids[0]):
        return pin
    st.warning(
        "This workspace does not hold the runs of this link. If a colleague made it, ask for "
        "their bundle and import it on the Videos page.",
        icon=":material/link_off:",
    )
    st.button("Show what is here", on_click=view.load, args=["", {}])
    end_page()


def _choose_videos(workspace: Workspace, need_truth: bool) -> list[Video]:
    videos = workspace.videos
    default = [video.id for video in default_videos(workspace, need_truth)]
    if tags := sorted({tag for video in videos for tag in video.tags}):
        before = view.get("tag")
        tag = view.choose("Tag", "tag", {"": "Any tag"} | {tag: tag for tag in tags}, width=160)
        if before != st.session_state.setdefault("scope-tag", before) and not view.was_asked("tag"):
            view.put(videos=None)
        st.session_state["scope-tag"] = before
        default = [video.id for video in videos if tag in video.tags] or default
    labels = {video.id: video_label(video) for video in videos}
    return list(map(workspace.video, view.choose_many("Videos", "videos", labels, default)))


def _choose_scoring() -> ScoreConfig:
    fields = ScoreConfig.model_fields
    return ScoreConfig(
        iou=view.number(
            "IoU threshold",
            "iou",
            0.5,
            0.01,
            1.0,
            step=0.05,
            help="The overlap that makes a match. HOTA averages over all thresholds.",
        ),
        protocol=view.choose(
            "Protocol", "protocol", _PROTOCOLS, help=fields["protocol"].description
        ),
        match_species=view.toggle(
            "Match species", "match_species", help=fields["match_species"].description
        ),
    )


def _choose_basis(workspace: Workspace, video: Video, pin: Selection | None) -> Basis:
    choices = {basis.id: basis for basis in basis_choices(workspace, video)}
    chosen = next((id for id in choices if pin and id in pin.basis_ids), next(iter(choices)))
    if len(choices) > 1:
        labels = {id: f"{basis_label(basis)} ({id[:4]})" for id, basis in choices.items()}
        chosen = view.choose(f"Truth of {plain(video.name)}", f"truth.{video.id}", labels, chosen)
    if chosen not in workspace.catalog.all(Basis):
        workspace.catalog.put(choices[chosen])
    return choices[chosen]


def _scored_board(
    workspace: Workspace,
    bases: list[Basis],
    pin: Selection | None,
    scoring: ScoreConfig,
    notes: st.delta_generator.DeltaGenerator,
) -> Leaderboard:
    run_ids = None
    if pin:
        added = [basis.video_id for basis in bases if basis.id not in pin.basis_ids]
        run_ids = {
            *pin.run_ids,
            *(r.id for id in added for r in workspace.catalog.of_video(Run, id)),
        }
    board = leaderboard(workspace, bases, run_ids, scoring)
    if board.unscored:
        job = site().runner.wait(_rescoring(workspace, board).id, _PATIENCE_SECONDS)
        board = leaderboard(workspace, bases, run_ids, scoring)
        if board.unscored or job.active:
            with notes:
                show_job(job)
    return board


def _rescoring(workspace: Workspace, board: Leaderboard) -> Job:
    """The job that scores what is missing. One that is under way is not started again."""
    pairs = {(result.run.id, result.basis.id) for result in board.unscored}
    for job in workspace.catalog.all(Job).values():
        if job.status != "done" and job.request["kind"] == "rescore":
            request = RescoreRequest.model_validate(job.request)
            if request.scoring == board.scoring and pairs <= set(request.pairs):
                return job
    return site().runner.ensure(RescoreRequest(pairs=tuple(sorted(pairs)), scoring=board.scoring))


def _filter(board: Leaderboard) -> Leaderboard:
    titles = dict(sorted({entry.tracker: entry.title for entry in board.entries}.items()))
    strides = sorted({entry.run.stride for entry in board.entries})
    scales = sorted({entry.run.scale for entry in board.entries})
    with st.popover("Filter runs", icon=":material/filter_list:"):
        trackers = view.choose_many("Trackers", "trackers", titles, placeholder="All")
        strides = view.choose_many("Strides", "strides", strides, placeholder="All") or strides
        scales = view.choose_many("Scales", "scales", scales, placeholder="All") or scales
    return _filtered(board, frozenset(trackers or titles), frozenset(strides), frozenset(scales))


@lru_cache(8)
def _filtered(
    board: Leaderboard, trackers: frozenset[str], strides: frozenset[int], scales: frozenset[float]
) -> Leaderboard:
    """Cached, so that what pages compute from a board can be cached by the board."""
    return board.where(
        lambda e: e.tracker in trackers and e.run.stride in strides and e.run.scale in scales
    )


def _keep(workspace: Workspace, board: Leaderboard) -> None:
    """Store the selection now, because the browser's address is a link too."""
    if board.entries:
        if st.session_state.get("scope-kept") != board.selection.id:
            workspace.catalog.put(board.selection)
            st.session_state["scope-kept"] = board.selection.id
        view.show("pin", board.selection.id)


def _say_what_is_newer(workspace: Workspace, board: Leaderboard, pin: Selection | None) -> None:
    def show_latest() -> None:
        view.put(pin=None, **{f"truth.{video.id}": None for video in board.videos})

    news = []
    if stale := [v.name for v in board.videos if has_newer_truth(workspace, board.basis(v))]:
        news.append(f"Newer truth exists for {plain(', '.join(stale))}.")
    if pin:
        runs = workspace.catalog.all(Run)
        if gone := sum(id not in runs for id in pin.run_ids):
            st.warning(
                f"Runs of this link that have been deleted since: {gone:,}.",
                icon=":material/link_off:",
            )
        latest = leaderboard(workspace, board.bases, None, board.scoring).selection
        if added := len(latest.run_ids) - len(board.selection.run_ids):
            news.append(f"Newer runs: {added:,}.")
        if not stale and any(
            board.basis(v).id != basis_choices(workspace, v)[0].id for v in board.videos
        ):
            news.append("Other frames, zones or species names are in use now.")
        if not (news or gone):
            # Nothing has changed, so the tab can follow the workspace from here on.
            view.forget("pin", *(f"truth.{video.id}" for video in board.videos))
        elif news:
            news.insert(0, "This link keeps the runs and the truth that it was made with.")
    if news:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(" ".join(news), icon=":material/history:")
            st.button("Show the latest", on_click=show_latest)


def _describe(board: Leaderboard) -> None:
    if not board.videos:
        return
    scoring = board.scoring
    parts = [":orange-badge[Simulated data]"] * any(video.simulated for video in board.videos)
    parts += [":orange-badge[Simulated detections]"] * (board.simulated and not parts)
    parts += [":violet-badge[Detector + tracker]"] * board.with_detections
    facts = (
        [plain(basis_label(board.bases[0]))]
        if len(board.bases) == 1
        else [f"{len(board.bases)} videos, pooled"]
    )
    facts += [f"IoU {scoring.iou:g}", _PROTOCOLS[scoring.protocol]]
    facts += ["species must match"] * scoring.match_species
    shown, pinned = sum(len(entry.results) for entry in board.entries), len(board.selection.run_ids)
    facts += [f"{shown:,} of {pinned:,} runs"] * (shown < pinned)
    if board.scored_videos and (
        rest := [v.name for v in board.videos if v not in board.scored_videos]
    ):
        facts.append(f"not scored, for lack of truth: {plain(', '.join(rest))}")
    st.markdown(" ".join(parts) + f" :gray[:small[{' · '.join(facts)}]]")


def _show_work(workspace: Workspace, videos: list[Video]) -> bool:
    """Show the job that is adding runs to these videos, and rerun the page as they arrive."""
    ids = {video.id for video in videos}
    for job in workspace.catalog.all(Job).values():
        if job.active and job.request["kind"] == "run" and ids & set(job.request["videos"]):
            show_job(job, news=lambda: len(workspace.catalog.all(Score)))
            return True
    return False


def _require_results(board: Leaderboard, whole: Leaderboard, need_truth: bool, busy: bool) -> None:
    done = any(result.run.done for entry in board.entries for result in entry.results)
    if board.ranked or (done and not need_truth):
        return
    if busy or board.unscored:
        st.caption("Results appear here as they are computed.")
    elif not site().workspace.videos:
        empty_state("This workspace has no videos yet.", "videos", "Add a video")
    elif not board.videos:
        empty_state("Choose at least one video above.")
    elif not whole.entries:
        empty_state("No tracker has run on these videos, frames and zones.", "run", "Run trackers")
    elif not board.entries:
        empty_state("No run passes the filter. Widen it under *Filter runs*.")
    elif done and not board.scored_videos:
        empty_state(
            "These videos have no truth, so their runs cannot be scored.", "videos", "Add truth"
        )
        empty_state("Counting animals needs no truth.", "counts", "See the counts")
    else:
        lines = (f"- {plain(entry.label)}: {plain(entry.problem)}" for entry in board.entries[:20])
        message = "No run covers all of these videos. Choose fewer, or run what is missing.\n"
        empty_state("\n".join([message, *lines]), "run", "Run trackers")
    end_page()
