"""Readable names for runs, which say only what sets one apart from the others."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from uwdash.errors import InputError
from uwdash.trackers.core.registry import get_tracker
from uwdash.workspace.records import Basis, Run, Video

_MOST_DIFFERENCES = 3


class Names(NamedTuple):
    label: str
    title: str
    variant: str


def video_label(video: Video) -> str:
    said = "simulated" in video.name.casefold()
    return f"{video.name} (simulated)" if video.simulated and not said else video.name


def basis_label(basis: Basis) -> str:
    parts = [f"truth version {basis.truth_version}" if basis.truth else "no truth"]
    parts.append(f"frames {basis.frames if len(basis.frames) < 60 else basis.frames[:60] + '…'}")
    counted = {"taxa": basis.taxa, "zones": basis.zones, "renamed species": basis.species_map}
    return ", ".join(parts + [f"{noun}: {len(some)}" for noun, some in counted.items() if some])


def scored_part(video: Video, basis: Basis) -> str:
    """How much of the video is scored. Empty when all of it is."""
    scored = len(basis.scored_frames)
    return f"{scored:,} of {video.frame_count:,} frames" if scored < video.frame_count else ""


def tracker_title(run: Run) -> str:
    return run.tracker if run.imported else _title(run.tracker)


def settings(run: Run) -> dict[str, Any]:
    """Everything that was chosen for a run, under flat names."""
    if run.imported:
        return {}
    chosen = dict(run.parameters)
    if run.span:
        chosen["frames"] = f"{run.span[0]}-{run.span[1]}"
    chosen |= {f"detector {name}": value for name, value in (run.detector or {}).items()}
    return chosen | {f"{name} version": version for name, version in run.versions.items()}


def setting_text(value: Any, digits: int = 5) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return (
        "unset"
        if value is None
        else f"{value:.{digits}g}"
        if isinstance(value, float)
        else str(value)
    )


def name_runs(runs: Mapping[str, Run], with_detections: bool) -> dict[str, Names]:
    """A distinct label for each run, under the same keys."""
    several_strides = any(run.stride != 1 for run in runs.values())
    by_tracker: dict[tuple[str, bool], dict[str, Run]] = defaultdict(dict)
    for key, run in runs.items():
        by_tracker[run.tracker, run.imported][key] = run
    names = {}
    for group in by_tracker.values():
        several_scales = any(run.scale != 1 for run in group.values())
        for key, differences in _differences(group).items():
            run, title = group[key], tracker_title(group[key])
            origin = f"{run.detections} + " * (with_detections and not run.imported)
            parts = ["imported"] * run.imported
            parts += [f"stride {run.stride}"] * (several_strides and not run.imported)
            parts += [f"scale {run.scale:g}"] * several_scales
            variant = ", ".join([run.detections] * bool(origin) + differences)
            details = ", ".join(parts + _shortened(differences))
            names[key] = Names(origin + title + f" ({details})" * bool(details), title, variant)
    uses = Counter(name.label for name in names.values())
    return {
        key: name if uses[name.label] == 1 else _with_hash(name, key) for key, name in names.items()
    }


def _shortened(differences: list[str]) -> list[str]:
    """A tuned run differs in everything. The paired comparison lists it all."""
    many = len(differences) > _MOST_DIFFERENCES
    return [f"{len(differences)} settings changed"] if many else differences


def _with_hash(name: Names, key: str) -> Names:
    variant = f"{name.variant} #{key[:6]}".strip()
    return Names(f"{name.label} #{key[:6]}", name.title, variant)


def _differences(runs: Mapping[str, Run]) -> dict[str, list[str]]:
    """Each run's settings that are not the same in all of one tracker's runs, nor the default."""
    chosen = {key: settings(run) for key, run in runs.items()}
    for key, run in runs.items():
        # Unless it is set, the gap follows the stride, which the label already gives.
        if chosen[key].get("fill_gaps") == (3 * run.stride if run.stride > 1 else 0):
            chosen[key]["fill_gaps"] = None
    defaults = _defaults(next(iter(runs.values())).tracker)
    first = next(iter(chosen.values()))
    every_name = dict.fromkeys(name for values in chosen.values() for name in values)
    varied = [n for n in every_name if any(v.get(n) != first.get(n) for v in chosen.values())]
    return {
        key: [
            f"{name} {setting_text(values[name])}"
            for name in varied
            if name in values and values[name] != defaults.get(name) and name != "detector model"
        ]
        for key, values in chosen.items()
    }


@cache
def _title(tracker: str) -> str:
    try:
        return get_tracker(tracker).title
    except InputError:
        return tracker


@cache
def _defaults(tracker: str) -> dict[str, Any]:
    """Empty for a tracker that is not installed here, as with runs from a colleague's bundle."""
    try:
        return get_tracker(tracker).parameters().model_dump(mode="json")
    except InputError:
        return {}
