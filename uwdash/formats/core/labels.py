"""Class numbers, and the files that give their names."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from uwdash.errors import InputError
from uwdash.formats.core.files import File
from uwdash.formats.core.format import Request
from uwdash.formats.core.rows import Rows

LABEL_FILES = r"(.*\.)?labels\.txt|classes\.txt|.*\.names|.*\.ya?ml"
_MOST_CLASSES = 1_000_000


def read_labels(file: File) -> list[str]:
    """One name a line, or the `names` of a YOLO data set's YAML file."""
    if file.path.suffix.lower() in (".yaml", ".yml"):
        return _yaml_names(file)
    text = file.text().rstrip()
    return [line.strip() for line in re.split(r"\r*\n|\r", text)] if text else []


def labels_beside(file: File, request: Request) -> Sequence[str] | None:
    """The names that were given, else those in the file's own list, else in labels.txt."""
    if request.labels is not None:
        return request.labels
    for name in (f"{file.path.stem}.labels.txt", "labels.txt"):
        for found in file.near(file.path.parent, re.escape(name)):
            return read_labels(found)
    return None


def name_classes(
    rows: Rows, classes: NDArray[np.float64], labels: Sequence[str] | None, first: int
) -> None:
    """Set the rows' species from class numbers that count from `first`. -1 is no class."""
    classes = np.where(np.isnan(classes) | (classes < 0), -1, classes)
    rows.refuse(
        (classes != np.floor(classes)) | (classes > _MOST_CLASSES),
        lambda row: f"{classes[row]:g} is not a class number.",
    )
    numbers = classes.astype(np.int32)
    if labels:
        last = first + len(labels) - 1
        rows.refuse(
            (numbers > last) | ((numbers >= 0) & (numbers < first)),
            lambda row: (
                f"class {numbers[row]} has no name. The labels (labels.txt, or those given) name "
                f"classes {first} to {last}."
            ),
        )
    used = np.flatnonzero(np.bincount(numbers + 1)) - 1
    if not labels and len(used[used >= 0]) <= 1 and used.max(initial=0) <= 1:
        rows.species = None  # One class, and the first: the file does not tell species apart.
        return
    if not labels:
        rows.notes.append("No list of class names was found, so species are called by number.")
    names = ["" if n < 0 else labels[n - first] if labels else f"class {n}" for n in used.tolist()]
    rows.species = np.searchsorted(used, numbers), names


def _yaml_names(file: File) -> list[str]:
    import yaml

    try:
        # Every value stays text, so that a species called No or 1e3 keeps its name.
        document = yaml.load(file.text(), yaml.BaseLoader)
        names = document.get("names", []) if isinstance(document, dict) else []
        if isinstance(names, dict):
            numbered = {int(number): name for number, name in names.items()}
            count = min(max(numbered, default=-1) + 1, _MOST_CLASSES)
            names = [numbered.get(number, f"class {number}") for number in range(count)]
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            raise ValueError("names must be a list")
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{file.name}: the class names cannot be read ({cause}).") from None
    return names
