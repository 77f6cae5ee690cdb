"""What a video, a folder of images or a MOTChallenge folder holds. Nothing is decoded."""

import configparser
from dataclasses import dataclass
from pathlib import Path

from uwdash import limits
from uwdash.errors import InputError
from uwdash.files import IMAGE_SUFFIXES, VIDEO_SUFFIXES, files_of_kind
from uwdash.formats.core.files import named
from uwdash.formats.core.labels import LABEL_FILES

_BOX_SUFFIXES = frozenset({".txt", ".csv", ".tsv", ".xlsx", ".xml", ".json", ".parquet", ".zip"})


@dataclass(frozen=True)
class Source:
    name: str
    video: Path | None = None
    """A video file or a folder of images."""
    truth: Path | None = None
    detections: Path | None = None
    frame_count: int | None = None
    size: tuple[int, int] | None = None
    fps: float | None = None
    simulated: bool = False


def read_source(path: str | Path) -> Source:
    path = Path(path)
    if path.is_file():
        is_info = path.name.lower() == "seqinfo.ini"
        return read_source(path.parent) if is_info else Source(path.stem, video=path)
    if not path.is_dir():
        raise InputError(f"{path} does not exist.")
    info = _SequenceInfo(_child(path, "seqinfo.ini"))
    width, height = info.number("imWidth"), info.number("imHeight")
    frame_count = info.number("seqLength")
    source = Source(
        name=info.text("name") or path.resolve().name,
        video=_footage_in(path, info.text("imDir") or "img1"),
        truth=_boxes_in(path, "gt"),
        detections=_boxes_in(path, "det"),
        frame_count=int(frame_count) if frame_count else None,
        size=(int(width), int(height)) if width and height else None,
        fps=info.number("frameRate"),
        simulated=info.text("simulated").lower() in ("true", "yes", "1"),
    )
    if not (source.video or source.truth or source.detections or source.frame_count):
        raise InputError(f"{path} holds no video, images, gt/gt.txt or det/det.txt.")
    return source


class _SequenceInfo:
    """The values in seqinfo.ini, whatever their case."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            parser.read([path] if path else [], "utf-8-sig")
        except (configparser.Error, UnicodeError) as error:
            raise InputError(f"{path} cannot be read: {str(error).splitlines()[0]}") from None
        self.values = {key: value for part in parser.values() for key, value in part.items()}

    def text(self, key: str) -> str:
        return self.values.get(key.lower(), "").strip()

    def number(self, key: str) -> float | None:
        text = self.text(key)
        try:
            value = float(text or 0)
        except ValueError:
            value = -1
        if not 0 <= value <= limits.LAST_FRAME:
            raise InputError(
                f"{self.path}: {key} is {text!r}, not a number up to {limits.LAST_FRAME:,}."
            )
        return value or None


def _child(folder: Path | None, name: str) -> Path | None:
    """The entry of this name in any case. A name cannot lead out of the folder."""
    entries = sorted(folder.iterdir()) if folder and folder.is_dir() else []
    return next((entry for entry in entries if entry.name.lower() == name.lower()), None)


def _boxes_in(sequence: Path, name: str) -> Path | None:
    """gt/gt.txt, or failing that the only other file of boxes there, such as gt/gt.csv."""
    folder = _child(sequence, name)
    usual = _child(folder, f"{name}.txt")
    if usual or not (folder and folder.is_dir()):
        return usual
    files = [f for f in files_of_kind(folder, _BOX_SUFFIXES) if not named(LABEL_FILES, f.name)]
    return files[0] if len(files) == 1 else None


def _footage_in(folder: Path, image_folder: str) -> Path | None:
    images = _child(folder, image_folder)
    if images and images.is_dir() and files_of_kind(images, IMAGE_SUFFIXES):
        return images
    videos = files_of_kind(folder, VIDEO_SUFFIXES)
    if len(videos) > 1:
        usual = [video for video in videos if video.stem in ("video", folder.resolve().name)]
        if len(usual) != 1:
            raise InputError(
                f"{folder} holds {len(videos)} videos. Give one of them, or name it video"
                f"{videos[0].suffix}."
            )
        videos = usual
    if videos:
        return videos[0]
    return folder if files_of_kind(folder, IMAGE_SUFFIXES) else None
