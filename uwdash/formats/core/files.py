"""One input file, wherever it lies: on disk, in an archive, or as a sheet of a workbook."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Any

from uwdash import limits
from uwdash.errors import InputError
from uwdash.formats.core.sheet import Sheet

_HEAD_BYTES = 2**16


@dataclass(eq=False)
class File:
    """Each view of the content is parsed once, however many formats ask for it."""

    name: str
    """As messages show it."""
    path: PurePath
    size: int
    load: Callable[[int], bytes]
    """Gives the first so many bytes."""
    near: Callable[[PurePath, str], list[File]]
    """Gives the files in a folder of the same disk or archive whose names fit a pattern."""

    @classmethod
    def on_disk(cls, path: Path) -> File:
        def load(count: int) -> bytes:
            with path.open("rb") as stream:
                return stream.read(count)

        return cls(str(path), path, path.stat().st_size, load, _near_on_disk)

    def read(self) -> bytes:
        if self.size > limits.ANNOTATION_FILE_BYTES:
            raise InputError(
                f"{self.name} is larger than {limits.ANNOTATION_FILE_BYTES / 2**30:g} GB, "
                "the limit for an annotation file."
            )
        return self.load(self.size)

    @cached_property
    def start(self) -> bytes:
        return self.load(_HEAD_BYTES)

    @cached_property
    def head(self) -> str:
        """Enough of the text to recognise a format by."""
        return self.start.decode(json.detect_encoding(self.start), "replace").lstrip()

    @property
    def is_text(self) -> bool:
        """UTF-16 holds zero bytes too, but it decodes cleanly."""
        return b"\0" not in self.start or not re.search("[\0\ufffd]", self.head[:-1])

    def text(self) -> str:
        data = self.read()
        try:
            return data.decode(json.detect_encoding(data))
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{self.name}, line {line}: the text is not UTF-8. Save the file as UTF-8 "
                "(in Excel: CSV UTF-8, or a workbook)."
            ) from None

    @property
    def is_json(self) -> bool:
        return self.is_text and bool(re.match(r'\{|\[\s*["\[\]{]', self.head))

    @cached_property
    def json(self) -> Any:
        """The parsed document, or None when this is not JSON."""
        if not self.is_json:
            return None
        text = self.text()
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{self.name}, line {error.lineno}: the JSON is damaged or cut short ({error.msg})."
            ) from None
        except RecursionError, ValueError:
            raise InputError(f"{self.name}: the JSON holds a value that is too large.") from None

    @property
    def xml_root(self) -> str | None:
        """The name of the outermost element, or None when this is not XML."""
        is_xml = self.is_text and re.match(r"<[?!]|<[\w:]+(\s*/?>\s*(<|$)|\s+[\w:]+=)", self.head)
        found = is_xml and re.search(r"<(\w+)", re.sub(r"(?s)<!--.*?(-->|$)", "", self.head))
        return found[1] if found else "" if is_xml else None

    @cached_property
    def sheet(self) -> Sheet:
        """The file as rows of cells. It has no rows when it is of another kind."""
        is_table = self.is_text and not self.is_json and self.xml_root is None
        return Sheet(self.name, self.text() if is_table else "")


def shared_folders(files: Sequence[File]) -> int:
    """How many leading folders the paths of all these files have in common."""
    levels = zip(*{file.path.parts[:-1] for file in files}, strict=False)
    return sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))


def named(pattern: str, name: str) -> bool:
    return bool(re.fullmatch(pattern, name, re.IGNORECASE))


def _near_on_disk(folder: PurePath, pattern: str) -> list[File]:
    paths = sorted(path for path in Path(folder).iterdir() if named(pattern, path.name))
    return [File.on_disk(path) for path in paths if path.is_file()]
