"""Sorting what a user has sent or picked into videos, each with its likely annotations."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from uwdash import limits
from uwdash.boxes import NO_ID
from uwdash.errors import InputError
from uwdash.files import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from uwdash.formats import Role, read_boxes
from uwdash.formats.core.labels import LABEL_FILES
from uwdash.formats.sequence import Source, read_source
from uwdash.workspace import Workspace
from uwdash.workspace.allowed import allowed_source, list_sources
from uwdash.workspace.drafts import Draft, Reading
from uwdash.workspace.library import unused_video_name
from uwdash.workspace.unpacking import FOLDER_SUFFIX, archive_names, gathered, unpacked

_ANNOTATION_KINDS = "txt csv tsv xml json parquet zip xlsx xls ods"
ANNOTATION_SUFFIXES = frozenset(f".{kind}" for kind in _ANNOTATION_KINDS.split())
NOTE_SUFFIXES = frozenset({".ini", ".yaml", ".yml", ".names"})
"""Files that describe a sequence or name its classes."""
_FOOTAGE_SUFFIXES = VIDEO_SUFFIXES | IMAGE_SUFFIXES
_INFO = "seqinfo.ini"
_SAYS_ROLE: dict[Role, str] = {"truth": r"gt|(ground)?truth", "detections": r"dets?|detections?"}
_TRIED = 4
_ONE_A_FRAME = 5
"""From this many files of one kind for one video, each is taken to hold a frame."""


def uploaded_drafts(workspace: Workspace, uploads: Sequence[Path]) -> list[Draft]:
    """From videos, images, annotation files, archives and folders that were sent together."""
    packs = [file for file in uploads if _is_pack(file)]
    loose = [file for file in uploads if file not in packs]
    # Whether a file of an unknown kind is a video shows when it is opened.
    others = [file for file in loose if _is(file, ANNOTATION_SUFFIXES | NOTE_SUFFIXES)]
    videos = (file for file in loose if not (file in others or _is(file, IMAGE_SUFFIXES)))
    sources = [Source(file.stem, file) for file in videos]
    if images := [file for file in loose if _is(file, IMAGE_SUFFIXES)]:
        sources.append(Source("images", gathered(images)))
    files: list[Path] = []
    for folder in (unpacked(workspace, pack) for pack in packs):
        inside = _all_sources(folder)
        sources += [_named_well(read_source(path)) for path in inside]
        files += _annotations_in(folder, skipped=[path for path in inside if _is_sequence(path)])
    if others:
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
    return [_draft(source, files, _likely(source, sources, files)) for source in sources]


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


def _all_sources(folder: Path) -> list[Path]:
    most = limits.SOURCES_LISTED
    if len(sources := list_sources([folder], most + 1)) > most:
        raise InputError(f"This holds over {most:,} videos, which is the limit. Send it in parts.")
    return sources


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
    found += sorted({*files} - {*numbered}) if found else files
    return found + [file for e in entries if e.is_dir() for file in _annotations_in(e, skipped)]


def _likely(source: Source, sources: Sequence[Source], files: Sequence[Path]) -> Sequence[Path]:
    """The files that can only be meant for this source. In doubt, the user chooses."""
    if len(sources) == 1:
        return files
    if source.video is None:
        return []
    home = source.video.parent
    beside = [file for file in files if home in (file, file.parent)]
    if (
        beside
        and sum(other.video is not None and other.video.parent == home for other in sources) == 1
    ):
        return beside
    has_namesake = sum(other.name == source.name for other in sources) > 1
    return _named_after(source, beside if has_namesake else files)


def _named_after(source: Source, files: Iterable[Path]) -> list[Path]:
    """`dive.xml` and `dive_gt.txt` belong to dive, and `dive_north.xml` does not."""
    words = "|".join([*_SAYS_ROLE.values(), "annotations?"])
    pattern = re.compile(rf"{re.escape(source.name)}([-_. ]({words}))?", re.IGNORECASE)
    return [file for file in files if pattern.fullmatch(file.stem)]


def _role_by_name(file: Path) -> Role | None:
    words = re.split(r"[^a-z]+", file.stem.lower())
    said = (r for r, pattern in _SAYS_ROLE.items() if any(re.fullmatch(pattern, w) for w in words))
    return next(said, None)


def _role_by_content(file: Path) -> Role | None:
    """Boxes without ids cannot be truth."""
    try:
        boxes = read_boxes(file, size=(1, 1))
    except InputError:
        return None
    return "detections" if len(boxes) and (boxes.id == NO_ID).all() else "truth"


def _draft(source: Source, files: Sequence[Path], likely: Sequence[Path]) -> Draft:
    own: dict[Role, Path | None] = {"truth": source.truth, "detections": source.detections}
    chosen = {role: Reading(path, role, may_be_empty=True) for role, path in own.items() if path}
    for file in sorted(likely, key=lambda file: (not _role_by_name(file), file.is_file()))[:_TRIED]:
        if role := _role_by_name(file) or _role_by_content(file):
            chosen.setdefault(role, Reading(file, role))
    if likely and not chosen:  # The import check then says what is wrong with it.
        chosen["truth"] = Reading(likely[0], "truth")
    offered = (*filter(None, own.values()), *files)
    readings = chosen.get("truth"), chosen.get("detections")
    return Draft(source, *readings, offered, simulated_detections=source.simulated)
