"""The choice of videos, truth, scoring and runs that the result pages share.

    board = choose_scope()                        # a Leaderboard
    entry = choose_entry(board.ranked)            # entry.metrics, entry.species, entry.results
    result = choose_result(entry)                 # result.video, .basis, .run, .score
    view.go("review", run=entry.id, video=result.video.id, frame=120)
    view.go("compare", videos=[video.id])         # a fresh scope, as after a run

It scores what is missing, and pins the bases and runs in the page's link.
"""

from collections.abc import Sequence
from functools import lru_cache, partial

import streamlit as st

from uwdash.analysis.entries import Entry, Result
from uwdash.analysis.labels import basis_label, scored_part, video_label
from uwdash.analysis.leaderboard import Leaderboard, leaderboard
from uwdash.analysis.scopes import basis_choices, default_videos, usual_bases
from uwdash.scoring.config import ScoreConfig
from uwdash.ui import view
from uwdash.ui.jobs import rerun_on_news, show_job
from uwdash.ui.pins import linked_selection, pin_in_link, pinned_runs, say_what_is_newer
from uwdash.ui.rescoring import running_job, score_what_is_missing
from uwdash.ui.site import site
from uwdash.ui.text import plain
from uwdash.ui.widgets import empty_state, end_page
from uwdash.workspace import Workspace
from uwdash.workspace.records import Basis, Job, Run, Score, Selection, Video

_SECONDS_BETWEEN_RESULTS = 3
PROTOCOLS = {"trackeval": "TrackEval (MOTChallenge)", "motmetrics": "py-motmetrics"}


def choose_scope(need_truth: bool = True) -> Leaderboard:
    """Draw the scope's controls. Where there is nothing to show, say what to do and end the page.

    With `need_truth` some entry is ranked; without it, some entry has tracks.
    """
    workspace = site().workspace
    pin, known = linked_selection(workspace), _progress()
    with st.container(horizontal=True, vertical_alignment="bottom", key="scope"):
        videos = _choose_videos(workspace, need_truth)
        with st.popover("Scoring", icon=":material/rule:"):
            scoring = _choose_scoring()
            usual = zip(videos, usual_bases(workspace, videos), strict=True)
            bases = [_choose_basis(workspace, video, basis, pin) for video, basis in usual]
        build = partial(leaderboard, workspace, bases, pinned_runs(workspace, bases, pin), scoring)
        # Asked first: a job that ends while the board is built must still refresh the page.
        running = running_job(videos)
        scoring_job = score_what_is_missing(build(), running)
        whole = build()
        board = _filter(whole)
    pin_in_link(workspace, whole)
    with st.container(gap="xsmall"):
        _describe(board)
        say_what_is_newer(workspace, whole, pin, need_truth)
        if scoring_job and (whole.unscored or scoring_job.active):
            show_job(scoring_job)
        if running:
            show_job(running)
    done = any(result.run.done for entry in board.entries for result in entry.results)
    empty = not (board.ranked or (done and not need_truth))
    if empty or running:
        rerun_on_news(_progress, known, 1 if empty else _SECONDS_BETWEEN_RESULTS)
    if empty:
        _say_what_to_do(board, whole, done, busy=running is not None)
        end_page()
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


def _choose_videos(workspace: Workspace, need_truth: bool) -> list[Video]:
    videos = workspace.videos
    default = [video.id for video in default_videos(workspace, need_truth)]
    if tags := sorted({tag for video in videos for tag in video.tags}):
        options = {"": "Any tag"} | {tag: tag for tag in tags}
        tag = view.choose("Tag", "tag", options, resets=["videos"], width=160)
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
            "Protocol", "protocol", PROTOCOLS, help=fields["protocol"].description
        ),
        match_species=view.toggle(
            "Match species", "match_species", help=fields["match_species"].description
        ),
    )


def _choose_basis(workspace: Workspace, video: Video, usual: Basis, pin: Selection | None) -> Basis:
    choices = {basis.id: basis for basis in basis_choices(workspace, video)}
    chosen = next((id for id in choices if pin and id in pin.basis_ids), usual.id)
    if len(choices) > 1:
        labels = {id: f"{basis_label(basis)} ({id[:4]})" for id, basis in choices.items()}
        chosen = view.choose(f"Truth of {plain(video.name)}", f"truth.{video.id}", labels, chosen)
    if chosen not in workspace.catalog.all(Basis):
        workspace.catalog.put(choices[chosen])
    return choices[chosen]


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
        else [f"{len(board.bases)} videos, pooled", *map(plain, _partly_scored(board)[:3])]
    )
    facts += [f"IoU {scoring.iou:g}", PROTOCOLS[scoring.protocol]]
    facts += ["species must match"] * scoring.match_species
    shown, pinned = sum(len(entry.results) for entry in board.entries), len(board.selection.run_ids)
    facts += [f"{shown:,} of {pinned:,} runs"] * (shown < pinned)
    if board.scored_videos and (
        rest := [v.name for v in board.videos if v not in board.scored_videos]
    ):
        facts.append(f"not scored, for lack of truth: {plain(', '.join(rest))}")
    st.markdown(" ".join(parts) + f" :gray[:small[{' · '.join(facts)}]]")


def _partly_scored(board: Leaderboard) -> list[str]:
    parts = (scored_part(video, board.basis(video)) for video in board.scored_videos)
    return [f"{v.name}: {part}" for v, part in zip(board.scored_videos, parts, strict=True) if part]


def _progress() -> list[int]:
    catalog = site().workspace.catalog
    return [len(catalog.all(kind)) for kind in (Video, Job, Run, Score)]


def _say_what_to_do(board: Leaderboard, whole: Leaderboard, done: bool, busy: bool) -> None:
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
