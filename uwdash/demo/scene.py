"""A seeded scene: its truth, its detections, its images, and the folder that holds all three."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from uwdash.boxes import NO_ID, Boxes, Stated
from uwdash.demo.cast import FPS, HEIGHT, WIDTH, clipped
from uwdash.demo.detections import simulate_detections
from uwdash.demo.fish_pass import FishPass
from uwdash.demo.transect import Transect
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.frames import FrameRanges
from uwdash.species import species_key

Kind = Literal["benthic-transect", "fish-pass"]

LEAST_SHARE_IN_IMAGE = 0.25
"""An animal is in the truth while this much of its box is inside the image."""

_STAGES: dict[str, tuple[type[Transect | FishPass], float]] = {
    "benthic-transect": (Transect, 7),
    "fish-pass": (FishPass, 5),
}
_LAYOUT, _DETECTOR, _PAINT = range(3)


@dataclass(frozen=True, eq=False)
class Scene:
    kind: Kind
    seed: int
    footage: Footage
    """It has no video. `write` makes one."""
    stage: Transect | FishPass
    planted: int | None

    @cached_property
    def truth(self) -> Boxes:
        cast = self.stage.cast
        rows = cast.is_animal & (cast.in_image >= LEAST_SHARE_IN_IMAGE)
        ids = np.cumsum(np.diff(cast.actor[rows], prepend=-1) != 0)
        xyxy = clipped(cast.xyxy[rows])
        return self._sized(Boxes.of(cast.frame[rows], xyxy, ids, 1, cast.kind[rows], cast.species))

    @cached_property
    def detections(self) -> Boxes:
        random = np.random.default_rng([self.seed, _DETECTOR])
        found = simulate_detections(self.stage.cast, random, self.planted)
        found = replace(found, id=np.full(len(found), NO_ID), confidence=found.confidence.round(3))
        return self._sized(found)

    def images(self) -> Iterator[NDArray[np.uint8]]:
        """Each frame as a BGR array."""
        from uwdash.demo.films import film_fish_pass, film_transect

        assert self.footage.size
        random = np.random.default_rng([self.seed, _PAINT])
        if isinstance(self.stage, Transect):
            return film_transect(self.stage, self.footage.size, random)
        return film_fish_pass(self.stage.cast, self.footage.size, random)

    def write(self, folder: str | Path, video: bool = True, *, compact: bool = False) -> Path:
        """Write a MOTChallenge folder. A `compact` video is smaller and slower to make."""
        from uwdash.formats import write_boxes

        folder = Path(folder)
        for name, boxes in (("gt", self.truth), ("det", self.detections)):
            (folder / name).mkdir(parents=True, exist_ok=True)
            write_boxes(boxes, folder / name / f"{name}.txt")
        assert self.footage.size
        width, height = self.footage.size
        (folder / "seqinfo.ini").write_text(
            f"[Sequence]\nname={folder.resolve().name}\nframeRate={FPS}\n"
            f"seqLength={self.footage.frame_count}\nimWidth={width}\nimHeight={height}\n"
            "simulated=true\n",
            "utf-8",
        )
        if video:
            self._write_video(folder / "video.mp4", (width, height), compact)
        return folder

    def _write_video(self, path: Path, size: tuple[int, int], compact: bool) -> None:
        from uwdash.video.encode import VideoWriter

        quality, preset = (25, "medium") if compact else (21, "veryfast")
        with VideoWriter(path, size, FPS, quality=quality, preset=preset) as writer:
            for image in self.images():
                writer.write(image)

    def _sized(self, boxes: Boxes) -> Boxes:
        footage = self.footage
        stretch = np.tile(np.divide(footage.size or 1, (WIDTH, HEIGHT)), 2)
        stated = Stated(FrameRanges.span(1, footage.frame_count), footage.size, FPS)
        # Quarter pixels are exact in binary, so the files hold exactly these boxes.
        return replace(boxes, xyxy=np.rint(boxes.xyxy * stretch * 4) / 4, stated=stated)


def make_scene(
    kind: Kind,
    seed: int = 0,
    frames: int = 900,
    size: tuple[int, int] = (WIDTH, HEIGHT),
    *,
    in_view: float | None = None,
    false_positive_species: str | None = None,
) -> Scene:
    """Lay out a scene. No pixel is drawn until its images are asked for.

    About `in_view` animals are in the image at once. The detector takes debris for the
    `false_positive_species`, and keeps doing so; without one, its mistakes favour no species.
    """
    if kind not in _STAGES:
        raise InputError(f"There is no scene {kind!r}. Choose from: {', '.join(_STAGES)}.")
    if min(size) < 64 or size[0] % 2 or size[1] % 2:
        raise InputError(f"A scene's sides must be even and at least 64 pixels, not {size}.")
    stage_type, usual_in_view = _STAGES[kind]
    in_view = usual_in_view if in_view is None else in_view
    if frames < 1 or seed < 0 or in_view < 0:
        raise InputError("A scene needs a frame, and neither seed nor in_view may be negative.")
    stage = stage_type(np.random.default_rng([seed, _LAYOUT]), frames, in_view)
    planted = _species_index(stage.cast.species, false_positive_species)
    return Scene(kind, seed, Footage(frames, (size[0], size[1]), FPS), stage, planted)


def shipped_scenes() -> tuple[Scene, Scene]:
    """The scenes in the project's data folder."""
    return (
        make_scene("benthic-transect", false_positive_species="Peniagone vitrea"),
        make_scene("fish-pass"),
    )


def _species_index(species: tuple[str, ...], name: str | None) -> int | None:
    keys = [species_key(known) for known in species]
    if name is not None and species_key(name) not in keys:
        raise InputError(f"The scene has no {name!r}. Choose from: {', '.join(species)}.")
    return None if name is None else keys.index(species_key(name))
