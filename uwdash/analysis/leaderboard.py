"""Runs side by side. They are ranked together only on the same videos, truth and scoring."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from uwdash.analysis.entries import Entry, Result
from uwdash.analysis.labels import name_runs
from uwdash.errors import InputError
from uwdash.hashing import hash_of
from uwdash.scoring.config import ScoreConfig
from uwdash.workspace import Workspace
from uwdash.workspace.records import Basis, Detections, Run, Score, Selection, Video
from uwdash.workspace.results import score_id


@dataclass(frozen=True, eq=False)
class Leaderboard:
    videos: tuple[Video, ...]
    bases: tuple[Basis, ...]
    """One for each of `videos`. Those without truth have no part in the ranking."""
    scoring: ScoreConfig
    entries: tuple[Entry, ...]
    """The ranked ones from the best HOTA down, and then the others."""
    with_detections: bool
    """Whether entries differ in their detections, which makes it "detector + tracker"."""
    selection: Selection
    """Pins these bases and runs. `where` leaves it whole."""

    @cached_property
    def ranked(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.problem]

    @cached_property
    def unranked(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.problem]

    @cached_property
    def scored_videos(self) -> list[Video]:
        return [video for video, basis in zip(self.videos, self.bases, strict=True) if basis.truth]

    @cached_property
    def unscored(self) -> list[Result]:
        """The runs that could be scored, and are not yet."""
        results = (result for entry in self.entries for result in entry.results)
        return [r for r in results if r.run.done and r.basis.truth and not r.score]

    @cached_property
    def identical(self) -> list[list[Entry]]:
        """Groups of ranked entries whose tracks are the same on every video."""
        groups = defaultdict(list)
        for entry in self.ranked:
            groups[entry.outputs].append(entry)
        return [group for group in groups.values() if len(group) > 1]

    @property
    def simulated(self) -> bool:
        return any(result.run.simulated for entry in self.entries for result in entry.results)

    def basis(self, video: Video) -> Basis:
        return next(basis for basis in self.bases if basis.video_id == video.id)

    def where(self, keep: Callable[[Entry], bool]) -> Leaderboard:
        return replace(self, entries=tuple(filter(keep, self.entries)))


def leaderboard(
    workspace: Workspace,
    bases: Sequence[Basis],
    run_ids: Collection[str] | None = None,
    scoring: ScoreConfig | None = None,
) -> Leaderboard:
    """Every run that these bases admit, or those among `run_ids`. It scores nothing itself."""
    if len({basis.video_id for basis in bases}) < len(bases):
        raise InputError("A comparison takes one version of each video's truth.")
    tables = _Tables([workspace.catalog.all(kind) for kind in (Video, Run, Score, Detections)])
    wanted = None if run_ids is None else frozenset(run_ids)
    basis_ids = tuple(sorted(basis.id for basis in bases))
    return _build(workspace, tables, basis_ids, wanted, scoring or ScoreConfig())


@dataclass(frozen=True)
class _Tables:
    """A cache key that holds until somebody writes: the catalog then makes new mappings."""

    tables: list[object]

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Tables) and [*map(id, self.tables)] == [*map(id, other.tables)]


@lru_cache(8)
def _build(
    workspace: Workspace,
    _: _Tables,
    basis_ids: tuple[str, ...],
    run_ids: frozenset[str] | None,
    scoring: ScoreConfig,
) -> Leaderboard:
    bases = [workspace.catalog.get(Basis, id) for id in basis_ids]
    pairs = [(workspace.video(basis.video_id), basis) for basis in bases]
    pairs.sort(key=lambda pair: pair[0].id)
    scores = workspace.catalog.all(Score)
    results = [
        Result(
            video,
            basis,
            run,
            scores.get(_score_id(run.id, basis.id, scoring)) if run.done else None,
        )
        for video, basis in pairs
        for run in workspace.runs(video)
        if (run_ids is None or run.id in run_ids) and basis.admits(run)
    ]
    with_detections = _detections_differ(results)
    groups = _grouped(results, with_detections)
    names = name_runs({id: group[0].run for id, group in groups.items()}, with_detections)
    needed = [video for video, basis in pairs if basis.truth]
    entries = [
        Entry(id, *names[id], group, _problem(group, needed), workspace)
        for id, group in groups.items()
    ]
    pinned = Selection(basis_ids=basis_ids, run_ids=tuple(sorted(r.run.id for r in results)))
    pairs.sort(key=lambda pair: pair[0].name.casefold())
    return Leaderboard(
        tuple(video for video, _ in pairs),
        tuple(basis for _, basis in pairs),
        scoring,
        tuple(sorted(entries, key=_standing)),
        with_detections,
        pinned.identified(),
    )


_score_id = lru_cache(65_536)(score_id)


def _origin(run: Run) -> str:
    return f"{run.detections} {sorted(run.detector.items())}" if run.detector else run.detections


def _detections_differ(results: Iterable[Result]) -> bool:
    """Files that are each their video's only set count as the same, whatever their names."""
    origins, detectors = defaultdict(set), set()
    for run in (result.run for result in results if not result.run.imported):
        origins[run.video_id].add(_origin(run))
        detectors.add(_origin(run) if run.detector else None)
    return len(detectors) > 1 or any(len(found) > 1 for found in origins.values())


def _config_ids(runs: Sequence[Run]) -> dict[str, str]:
    """Frames 1-600 are a part of one video and all of another, yet those runs are one entry."""
    families = defaultdict(list)
    if any(run.span for run in runs):
        for run in runs:
            key = hash_of(run.tracker, run.stride, run.scale, run.parameters, run.versions)
            families[key].append(run)
    ids = {run.config_id: run.config_id for run in runs}
    for family in families.values():
        if len({(r.video_id, r.span) for r in family}) == len({r.video_id for r in family}):
            ids |= dict.fromkeys(own := {run.config_id for run in family}, min(own))
    return ids


def _grouped(results: Sequence[Result], with_detections: bool) -> dict[str, tuple[Result, ...]]:
    config_ids = _config_ids([result.run for result in results])
    groups: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in results:
        run, id = result.run, config_ids[result.run.config_id]
        id = hash_of(id, _origin(run)) if with_detections else id
        # The same settings ran twice if a model was trained again. The newest that worked stands.
        if run.done or run.video_id not in groups[id]:
            groups[id][run.video_id] = result
    return {id: tuple(by_video.values()) for id, by_video in groups.items()}


def _problem(results: Sequence[Result], needed: Sequence[Video]) -> str | None:
    for result in results:
        if not result.run.done and (result.basis.truth or not needed):
            return f"Failed on {result.video.name}: {result.run.error}"
    if not needed:
        return "No truth to score on"
    ran = {result.video.id for result in results}
    if missing := [video.name for video in needed if video.id not in ran]:
        more = f" and {len(missing) - 3} more" * (len(missing) > 3)
        return f"Not run on {', '.join(missing[:3])}{more}"
    if any(result.basis.truth and not result.score for result in results):
        return "Not scored yet"
    return None


def _standing(entry: Entry) -> tuple[bool, float, int, str]:
    if entry.problem:
        return True, 0, 0, entry.label
    # In empty water there is no HOTA, and the fewest false positives win.
    return False, -(entry.metrics["hota"] or 0), entry.metrics["fp"], entry.label
