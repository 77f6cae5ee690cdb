"""The species names that a video's boxes carry, and what each of them counts as."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from uwdash.alignment import unmatched_species
from uwdash.errors import InputError
from uwdash.species import species_key
from uwdash.workspace import Workspace
from uwdash.workspace.artifacts import Artifacts, Kind
from uwdash.workspace.library import change_basis
from uwdash.workspace.records import Video


@dataclass
class Name:
    spelling: str
    true_boxes: int = 0
    other_boxes: int = 0
    suggestions: list[str] = field(default_factory=list)
    """For a name that the truth lacks, the true names that it may stand for, best first."""


def names_in(workspace: Workspace, video: Video) -> list[Name]:
    """The truth's names, then those of detections, detectors and other programs."""
    runs = [run for run in workspace.runs(video) if run.done and (run.imported or run.detector)]
    tracks = {run.detections_hash or run.id: run.tracks for run in runs}
    others: list[tuple[Kind, str]] = [("inputs", s.boxes) for s in workspace.detection_sets(video)]
    others += [("tracks", key) for key in tracks.values()]
    return _names(workspace.artifacts, workspace.basis(video).truth, tuple(others))


def counts_as(species_map: Mapping[str, str], name: str) -> str:
    return {species_key(old): new for old, new in species_map.items()}.get(species_key(name), name)


def set_species_map(workspace: Workspace, video: Video, wanted: Mapping[str, str]) -> Video:
    """A name that is mapped to a member of a group joins that group. Annotated taxa follow."""
    basis = workspace.basis(video)
    latest = {species_key(old): (old, new.strip()) for old, new in wanted.items()}
    steps = {old: new for old, new in latest.values() if new not in ("", old)}
    species_map = {old: _last_step(steps, old) for old in steps}
    annotated = set(map(species_key, basis.taxa))
    true_names = [name.spelling for name in names_in(workspace, video) if name.true_boxes]
    before = {name: species_key(counts_as(basis.species_map, name)) for name in true_names}
    taxa = {counts_as(species_map, name) for name in true_names if before[name] in annotated}
    # A taxon that was looked for and never seen is annotated too.
    unseen = (t for t in basis.taxa if species_key(t) not in before.values())
    taxa |= {counts_as(species_map, taxon) for taxon in unseen}
    return change_basis(workspace, video, species_map=species_map, taxa=sorted(taxa))


def _last_step(steps: Mapping[str, str], start: str) -> str:
    name = start
    for _ in range(len(steps) + 1):
        if (following := counts_as(steps, name)) == name:
            return name
        name = following
    raise InputError(f"{start} is mapped in a circle. Leave one of these names as it is.")


@lru_cache(8)
def _names(
    artifacts: Artifacts, truth_key: str | None, others: tuple[tuple[Kind, str], ...]
) -> list[Name]:
    names: dict[str, Name] = {}
    truth = artifacts.boxes("inputs", truth_key) if truth_key else None
    for boxes, is_true in [(truth, True), *((artifacts.boxes(*one), False) for one in others)]:
        if boxes is None:
            continue
        counts = np.bincount(boxes.species, minlength=len(boxes.species_names)).tolist()
        for spelling, count in sorted(zip(boxes.species_names, counts, strict=True)):
            if count:
                name = names.setdefault(species_key(spelling), Name(spelling))
                name.true_boxes += count * is_true
                name.other_boxes += count * (not is_true)
        if truth is not None and not is_true:
            for spelling, likely in unmatched_species(boxes, truth).items():
                name = names[species_key(spelling)]
                name.suggestions = name.suggestions or likely
    return list(names.values())
