"""Grids of tracker configs: built from choices, or named as a preset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Literal

from uwdash import limits
from uwdash.errors import InputError, NotFoundError
from uwdash.hashing import hash_of
from uwdash.trackers.core.config import TrackConfig
from uwdash.trackers.core.registry import get_tracker
from uwdash.workspace import Workspace
from uwdash.workspace.records import Preset


@dataclass(frozen=True)
class Grid:
    trackers: Sequence[str]
    strides: Sequence[int] = (1,)
    scales: Sequence[float] = (1.0,)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """`key` goes to every tracker that has it, and `tracker.key` to that tracker alone."""
    protocol: Literal["trackeval", "motmetrics"] = "trackeval"
    summary: str = ""

    def configs(self) -> tuple[TrackConfig, ...]:
        check_grid_size(len(self.trackers) * len(self.strides) * len(self.scales))
        parameters = self._parameters_by_tracker()
        return tuple(
            TrackConfig.checked(
                tracker=tracker, stride=stride, scale=scale, parameters=parameters[tracker]
            )
            for tracker, stride, scale in product(self.trackers, self.strides, self.scales)
        )

    def _parameters_by_tracker(self) -> dict[str, dict[str, Any]]:
        known = {name: get_tracker(name).parameters.model_fields for name in self.trackers}
        chosen: dict[str, dict[str, Any]] = {name: {} for name in self.trackers}
        for setting in sorted(self.parameters, key=lambda setting: "." in setting):
            only, _, key = setting.rpartition(".")
            takers = [name for name in known if key in known[name] and only in ("", name)]
            if not takers:
                choices = dict.fromkeys(key for fields in known.values() for key in fields)
                raise InputError(
                    f"{setting!r} is no parameter of {' or '.join(known)}. "
                    f"Choose from: {', '.join(choices)}."
                )
            for name in takers:
                chosen[name][key] = self.parameters[setting]
        return chosen


STUDIES = {
    "visual-grid": Grid(
        trackers=("medianflow", "kcf", "tld"),
        strides=(1, 10, 20),
        scales=(1.0, 0.5, 0.25, 0.125),
        protocol="motmetrics",
        summary="MedianFlow, KCF and TLD at three strides and four scales, as used on transects.",
    ),
    "fish-trackers": Grid(
        trackers=("deepsort", "strongsort", "bytetrack", "ocsort"),
        protocol="motmetrics",
        summary="DeepSORT, StrongSORT, ByteTrack and OC-SORT on every frame, as used on fish.",
    ),
}


def check_grid_size(runs: int) -> None:
    if runs > limits.RUNS_IN_GRID:
        raise InputError(
            f"That is {runs:,} runs, and the limit at once is {limits.RUNS_IN_GRID:,}."
        )


def presets(workspace: Workspace) -> dict[str, Grid]:
    """The standard studies, then the settings that were kept in this workspace."""
    kept = {
        preset.name: Grid(
            (preset.tracker,),
            (preset.stride,),
            (preset.scale,),
            {f"{preset.tracker}.{key}": value for key, value in preset.parameters.items()},
            summary="Settings that were kept in this workspace.",
        )
        for preset in workspace.catalog.all(Preset).values()
    }
    return STUDIES | kept


def chosen_grid(
    workspace: Workspace, preset: str | None, parameters: Mapping[str, Any], **choices: Any
) -> Grid:
    """The preset, if any, with the user's choices for fields of `Grid` in place of its own."""
    known = presets(workspace)
    if preset and preset not in known:
        raise NotFoundError(f"There is no preset {preset!r}. Choose from: {', '.join(known)}.")
    grid = known[preset] if preset else Grid(())
    # A preset's `tracker.key` would otherwise outrank the user's plain `key`.
    kept = {k: v for k, v in grid.parameters.items() if k.rpartition(".")[2] not in parameters}
    grid = replace(grid, **{name: value for name, value in choices.items() if value})
    if not grid.trackers:
        raise InputError("Choose at least one tracker, or a preset.")
    return replace(grid, parameters={**kept, **parameters})


def check_preset_name(workspace: Workspace, name: str) -> None:
    if name.strip() in presets(workspace):
        raise InputError(f"A preset is already named {name.strip()!r}. Choose another name.")


def save_preset(workspace: Workspace, name: str, config: TrackConfig) -> Preset:
    preset = Preset.checked(
        id=hash_of(name.strip()), name=name.strip(), **config.model_dump(exclude={"span"})
    )
    with workspace.catalog.lock:
        check_preset_name(workspace, name)
        workspace.catalog.put(preset)
    return preset
