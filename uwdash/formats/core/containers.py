"""The files inside a folder, a zip archive or a workbook. Nothing is unpacked to disk."""

import csv
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath

from uwdash import limits
from uwdash.errors import InputError
from uwdash.formats.core.files import File, named

_ANNOTATION_NAME = r"[^.].*\.(txt|csv|tsv|xml|json|parquet|names|ya?ml)"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


def files_in(path: Path, open_archives: ExitStack) -> list[File] | File:
    """The files that may hold annotations, or the file itself when it is no container."""
    if path.is_dir():
        entries = list(islice(path.rglob("*"), limits.FILES_IN_ARCHIVE + 1))
        _check_count(path, len(entries))
        wanted = (entry for entry in sorted(entries, key=str) if _is_annotation(entry, path))
        return [File.on_disk(entry) for entry in wanted if entry.is_file()]
    file = File.on_disk(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file or a folder.")
    if file.start.startswith(_OLD_EXCEL):
        return _sheets(file)
    if not file.start.startswith((b"PK\3\4", b"PK\5\6")):
        return file
    with _unzipping(path):
        archive = open_archives.enter_context(zipfile.ZipFile(path))
    _check_count(path, len(archive.filelist))
    if _WORKBOOK_MEMBERS.isdisjoint(archive.namelist()):
        return _members(path, archive)
    _check_unpacked_size(path, archive.filelist)
    _check_sheet_extent(path, archive)
    return _sheets(file)


def zipped(members: dict[str, bytes]) -> bytes:
    """An archive with no dates in it, so that equal content gives equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def _is_annotation(path: PurePath, root: PurePath) -> bool:
    folders = path.parts[len(root.parts) : -1]
    hidden = any(re.match(r"\.\w|__MACOSX", folder) for folder in folders)
    return named(_ANNOTATION_NAME, path.name) and not hidden


def _check_count(path: Path, count: int) -> None:
    if count > limits.FILES_IN_ARCHIVE:
        raise InputError(f"{path} holds more than {limits.FILES_IN_ARCHIVE:,} files, the limit.")


def _check_unpacked_size(path: Path, members: list[zipfile.ZipInfo]) -> None:
    # zipfile never gives more than the size that a member declares.
    if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
        raise InputError(
            f"{path} unpacks to more than {limits.UNPACKED_BYTES / 2**30:g} GB, the limit."
        )


@contextmanager
def _unzipping(path: Path) -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS:
        raise InputError(
            f"{path}: the archive is damaged, cut short or locked with a password."
        ) from None


def _members(path: Path, archive: zipfile.ZipFile) -> list[File]:
    def load(member: zipfile.ZipInfo, count: int) -> bytes:
        with _unzipping(path), archive.open(member) as stream:
            return stream.read(count)

    def near(folder: PurePath, pattern: str) -> list[File]:
        return [f for f in files if named(pattern, f.path.name) and f.path.parent == folder]

    paths = {PurePosixPath(m.filename.replace("\\", "/")): m for m in archive.filelist}
    wanted = {inner: m for inner, m in paths.items() if _is_annotation(inner, PurePath())}
    _check_unpacked_size(path, list(wanted.values()))
    files = [
        File(f"{path}/{inner}", inner, member.file_size, partial(load, member), near)
        for inner, member in sorted(wanted.items())
    ]
    return files


def _check_sheet_extent(path: Path, archive: zipfile.ZipFile) -> None:
    """A sheet is read as a full grid, so one stray cell far out could take all the memory."""
    for name in archive.namelist():
        if not name.startswith("xl/worksheets/"):
            continue
        with _unzipping(path):
            xml = archive.read(name)
        letters = set(re.findall(rb""" r=["']([A-Za-z]{2,8})""", xml))
        columns = max(map(_column_number, letters), default=26)
        rows = re.findall(rb""" r=["'][A-Za-z]*([0-9]{4,12})""", xml)
        if columns * max(map(int, rows), default=999) > limits.CELLS_IN_SHEET:
            raise InputError(
                f"{path}: a sheet spans too many cells (the limit is {limits.CELLS_IN_SHEET:,}). "
                "Delete stray cells far from the table, or save it as CSV."
            )


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum(26**n * (letter - 64) for n, letter in enumerate(reversed(letters.upper())))


def _sheets(workbook: File) -> list[File]:
    """Each sheet as CSV text, whose line numbers are the sheet's row numbers."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(workbook.read()))
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"{workbook.name}: the workbook cannot be read ({error}).") from None
    return [_sheet_file(workbook, name, grid) for name, grid in grids.items()]


def _sheet_file(workbook: File, name: str, grid: list[list]) -> File:
    text = io.StringIO()
    csv.writer(text).writerows([_cell_text(cell) for cell in row] for row in grid)
    data = text.getvalue().encode()
    return File(
        f"{workbook.name}, sheet {name}",
        workbook.path.parent / name.replace("/", " "),
        len(data),
        lambda count: data[:count],
        workbook.near,
    )


def _cell_text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())
