"""Writing boxes in any format. A file is replaced whole, or not at all."""

from pathlib import Path

from uwdash.boxes import Boxes, require_boxes
from uwdash.errors import InputError
from uwdash.files import replacing
from uwdash.footage import Footage
from uwdash.formats.core.format import Format, Output, check_footage, writable_formats
from uwdash.formats.core.garbage import collection_paused


def output_format(format: str | None, path: str | Path = "") -> Format:
    """The format of this name or, with no name, the one that the path's suffix stands for."""
    choices = writable_formats()
    by_suffix = {choice.suffix: choice for choice in reversed(choices.values())}
    wanted = (format or Path(path).suffix[1:]).lower().replace("_", "-")
    if found := choices.get(wanted) or by_suffix.get(f".{wanted}"):
        return found
    problem = f"{format!r} cannot be written" if format else f"The suffix of {path} names no format"
    known = ", ".join(f"{choice.name} ({choice.suffix})" for choice in choices.values())
    raise InputError(f"{problem}. Choose from: {known}.")


def encode_boxes(boxes: Boxes, format: str, footage: Footage | None = None) -> bytes:
    """A file's content, for a download. Plain `mot` has no species here; `mot-zip` has."""
    return _encode(boxes, output_format(format), Output(footage))


def write_boxes(
    boxes: Boxes, path: str | Path, format: str | None = None, footage: Footage | None = None
) -> None:
    """Write boxes in the format that is named, or that the suffix stands for."""
    require_boxes(boxes, "first argument")
    check_footage(footage)
    path = Path(path)
    chosen = output_format(format, path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    try:
        if path.exists() and not path.is_file():  # A pipe or a terminal cannot be replaced.
            path.write_bytes(_encode(boxes, chosen, Output(footage)))
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            content = _encode(boxes, chosen, Output(footage, path))
            with replacing(path.resolve()) as draft:
                draft.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


@collection_paused()
def _encode(boxes: Boxes, format: Format, output: Output) -> bytes:
    assert format.write
    return format.write(boxes, output)
