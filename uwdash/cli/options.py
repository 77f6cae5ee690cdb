"""Options that several commands share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from uwdash.errors import InputError

if TYPE_CHECKING:
    from uwdash.detect.detector import DetectorConfig

WorkspaceOption = Annotated[
    Path | None,
    Option(
        "--workspace",
        envvar="UWDASH_WORKSPACE",
        metavar="FOLDER",
        help="The workspace. Default: in your data folder.",
    ),
]
SourceArgument = Annotated[
    Path, Argument(help="A video, a folder of images, or a MOTChallenge folder.")
]
VideosArgument = Annotated[list[str], Argument(metavar="NAME...", help="Videos in the workspace.")]
OutputOption = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")]
FormatOption = Annotated[
    str | None, Option("--to", metavar="FORMAT", help="Default: what the suffix stands for.")
]
FramesOption = Annotated[
    list[str] | None,
    Option("--frames", metavar="A-B", help="Frames, from 1 and inclusive. Can be repeated."),
]
SetOption = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A parameter. Can be repeated."),
]
DetectorOption = Annotated[
    str | None,
    Option(
        "--detector",
        metavar="MODEL",
        help="motion, a .pt or .onnx file, or a Hugging Face name. Set its parameters with "
        "--set detector.KEY=VALUE.",
    ),
]
DetectionsNameOption = Annotated[
    str | None,
    Option("--detections", metavar="NAME", help="The set of detections, if a video has several."),
]
IouOption = Annotated[float, Option("--iou", help="The overlap that makes a match.")]
ProtocolOption = Annotated[str, Option("--protocol", help="trackeval or motmetrics.")]
MatchSpeciesOption = Annotated[
    bool, Option("--match-species", help="A match needs the right name too.")
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]
SchedulerOption = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Compute on this Dask cluster.")
]
VideoOption = Annotated[
    Path | None, Option("--video", help="The footage, for formats that need its size or rate.")
]
SizeOption = Annotated[str | None, Option("--size", metavar="WxH", help="In place of --video.")]
FpsOption = Annotated[float | None, Option("--fps", help="In place of --video.")]
PartOption = Annotated[
    str | None, Option("--part", help="The video or sheet to read, if the file holds several.")
]


def parse_settings(settings: list[str] | None) -> dict[str, Any]:
    """KEY=VALUE pairs. Values stay text, for the parameter model to read; `none` unsets one."""
    values: dict[str, Any] = {}
    for setting in settings or ():
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not (key and equals):
            raise InputError(f"--set {setting}: write it as KEY=VALUE.")
        values[key] = None if value.lower() in ("none", "null") else value
    return values


def take_detector(model: str | None, settings: dict[str, Any]) -> DetectorConfig | None:
    """The detector's config. Its settings, `detector.KEY`, are taken out of `settings`."""
    keys = [key for key in settings if key.startswith("detector.")]
    if model is None:
        if keys:
            raise InputError(f"--set {keys[0]} needs --detector.")
        return None
    from uwdash.detect.detector import DetectorConfig

    values = {key.removeprefix("detector."): settings.pop(key) for key in keys}
    return DetectorConfig.checked(**{"model": model, **values})


def parse_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    width, _, height = text.lower().partition("x")
    if not (width.isdecimal() and height.isdecimal()):
        raise InputError(f"--size {text}: write it as 1920x1080.")
    return int(width), int(height)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, default=str))


def refuse_overwrite(output: Path, *inputs: Path | None) -> None:
    if output.is_dir():
        raise InputError(f"{output} is a folder. Give the name of a file.")
    if output.is_file() and any(
        path and path.exists() and output.samefile(path) for path in inputs
    ):
        raise InputError(f"{output} is also an input. Write to another file.")


def in_folder(output: Path) -> Path:
    """The path to write, once the folder that it names exists."""
    output.parent.mkdir(parents=True, exist_ok=True)
    return output


def is_overlay(output: Path, format: str | None) -> bool:
    return format is None and output.suffix.lower() == ".mp4"
