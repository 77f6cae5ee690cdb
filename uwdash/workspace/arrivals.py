"""Sorting what a user has sent or picked into videos, each with its likely annotations."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from uwdash.boxes import NO_ID
from uwdash.errors import InputError
from uwdash.formats import Role, read_boxes
from uwdash.formats.core.labels import LABEL_FILES
from uwdash.formats.sequence import IMAGE_SUFFIXES, VIDEO_SUFFIXES, Source, read_source
from uwdash.workspace import Workspace
from uwdash.workspace.allowed import allowed_source, list_sources
from uwdash.workspace.drafts import Draft, Reading
from uwdash.workspace.library import unused_video_name
from uwdash.workspace.unpacking import FOLDER_SUFFIX, archive_names, gathered, unpacked

_ANNOTATION_KINDS = "txt csv tsv xml json parquet zip xlsx xls ods"
ANNOTATION_SUFFIXES = frozenset(f".{kind}" for kind in _ANNOTATION_KINDS.split())
_FOOTAGE_SUFFIXES = VIDEO_SUFFIXES | IMAGE_SUFFIXES
_INFO = "seqinfo.ini"
_SAYS_ROLE: dict[Role, str] = {"truth": r"gt|(ground)?truth", "detections": r"dets?|detections?"}
_ONE_A_FRAME = 5
"""From this many files of one kind for one video, each is taken to hold a frame."""


def uploaded_drafts(workspace: Workspace, uploads: Sequence[Path]) -> list[Draft]:
    """From videos, images, annotation files, archives and folders that were sent together."""
    packs = [file for file in uploads if _is_pack(file)]
    loose = [file for file in uploads if file not in packs]
    sources = [Source(file.stem, file) for file in loose if _is(file, VIDEO_SUFFIXES)]
    if images := [file for file in loose if _is(file, IMAGE_SUFFIXES)]:
        sources.append(Source("images", gathered(images)))
    files: list[Path] = []
    for folder in (unpacked(workspace, pack) for pack in packs):
        inside = list_sources([folder])
        sources += [_named_well(read_source(path)) for path in inside]
        files += _annotations_in(folder, skipped=[path for path in inside if _is_sequence(path)])
    if others := [file for file in loose if not _is(file, _FOOTAGE_SUFFIXES)]:
        folder = gathered(others)
        files += _annotations_in(folder)
        if len(sources) <= 1 and any(file.name.lower() == _INFO for file in others):
            sources = [_described(folder, sources[0] if sources else None)]
    if not (sources or files):
        raise InputError("There is no video, no image and no annotation file in this.")
    if not sources:
        stem = Path(files[0].name).stem
        named = not _role_by_name(files[0]) and files[0].is_file()
        sources = [Source(unused_video_name(workspace, stem if named else "sequence"))]
    alone = len(sources) == 1
    return [_draft(s, files, files if alone else _named_after(s, files)) for s in sources]


def allowed_draft(folders: Sequence[Path], path: Path) -> Draft:
    """Files beside a video that carry its name are offered as its annotations."""
    source = allowed_source(folders, path)
    files = []
    if source.video and source.video.is_file():
        beside = (f for f in sorted(source.video.parent.iterdir()) if _is(f, ANNOTATION_SUFFIXES))
        files = [f for f in _named_after(source, beside) if f.is_file() and not f.is_symlink()]
    return _draft(_named_well(source), files, files)


def annotation_path(workspace: Workspace, uploads: Sequence[Path]) -> Path:
    """What to read, when these uploads are one set of boxes."""
    if len(uploads) > 1:
        return gathered(uploads)
    return unpacked(workspace, uploads[0]) if uploads[0].suffix == FOLDER_SUFFIX else uploads[0]


def _is(file: Path, suffixes: frozenset[str]) -> bool:
    return file.suffix.lower() in suffixes and not file.name.startswith(".")


def _is_pack(file: Path) -> bool:
    """An archive of annotations alone is read as it is."""
    if file.suffix.lower() != ".zip":
        return file.suffix == FOLDER_SUFFIX
    members = [Path(name.lower()) for name in archive_names(file)]
    return any(_is(m, _FOOTAGE_SUFFIXES) or m.name in (_INFO, "det.txt") for m in members)


def _is_sequence(path: Path) -> bool:
    return path.is_dir() and any(e.name.lower() in (_INFO, "gt", "det") for e in path.iterdir())


def _named_well(source: Source) -> Source:
    """`dive-12/video.mp4` is called dive-12."""
    if source.video and source.name.lower() in ("video", "images", "img1"):
        return replace(source, name=source.video.parent.name)
    return source


def _described(folder: Path, footage: Source | None) -> Source:
    """The footage, if any came, with what its seqinfo.ini says."""
    stated = read_source(folder)
    unnamed = footage.name if footage else "sequence"
    name = unnamed if stated.name == folder.name else stated.name
    return replace(stated, name=name, video=footage.video if footage else None)


def _annotations_in(root: Path, skipped: Sequence[Path] = ()) -> list[Path]:
    """Annotation files, or their folder where it seems to hold one file a frame."""
    if root in skipped:
        return []
    entries = [entry for entry in sorted(root.iterdir()) if not entry.name.startswith(".")]
    files = [
        entry
        for entry in entries
        if _is(entry, ANNOTATION_SUFFIXES) and not re.fullmatch(LABEL_FILES, entry.name, re.I)
    ]
    videos = {entry.stem for entry in entries if _is(entry, VIDEO_SUFFIXES)}
    numbered = [
        f for f in files if re.search(r"\d\.(xml|txt|json)$", f.name) and f.stem not in videos
    ]
    found = [root] if len(numbered) >= _ONE_A_FRAME else []
    found += [file for file in files if not (found and file in set(numbered))]
    return found + [file for e in entries if e.is_dir() for file in _annotations_in(e, skipped)]


def _named_after(source: Source, files: Iterable[Path]) -> list[Path]:
    """`dive-1.xml` and `dive-1_gt.txt` belong to dive-1, and `dive-1-2.xml` does not."""
    pattern = rf"{re.escape(source.name)}([-_. ][^\W\d_]+)*"
    return [file for file in files if re.fullmatch(pattern, file.stem, re.IGNORECASE)]


def _role_by_name(file: Path) -> Role | None:
    words = re.split(r"[^a-z]+", file.stem.lower())
    said = (r for r, pattern in _SAYS_ROLE.items() if any(re.fullmatch(pattern, w) for w in words))
    return next(said, None)


def _role_of(file: Path, source: Source) -> Role:
    """Boxes without ids cannot be truth."""
    if role := _role_by_name(file):
        return role
    with suppress(InputError):  # The import check will say what is wrong with it.
        boxes = read_boxes(file, size=source.size or (1, 1))
        if len(boxes) and (boxes.id == NO_ID).all():
            return "detections"
    return "truth"


def _draft(source: Source, files: Sequence[Path], likely: Sequence[Path]) -> Draft:
    own: dict[Role, Path | None] = {"truth": source.truth, "detections": source.detections}
    chosen = {role: Reading(path, role, may_be_empty=True) for role, path in own.items() if path}
    for file in sorted(likely, key=lambda file: (not _role_by_name(file), file.is_file()))[:4]:
        role = _role_of(file, source)
        chosen.setdefault(role, Reading(file, role))
    offered = (*filter(None, own.values()), *files)
    return Draft(source, chosen.get("truth"), chosen.get("detections"), offered)
