"""Delimited text as people save it: any separator, titles, empty rows, decimal commas."""

import csv
import io
import re
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from uwdash.errors import InputError
from uwdash.formats.core.arrow import owned_copy, to_codes, to_numpy
from uwdash.formats.core.numerals import is_number, parse_numbers
from uwdash.formats.core.rows import check_box_count

_SEPARATORS = ",;\t |"
_HEAD_CHARACTERS = 2**16
_HEAD_ROWS = 60


def is_data(cells: Sequence[str]) -> bool:
    """Rows of boxes hold several numbers; titles, headers and comments hardly any."""
    return _count_numbers(cells) >= 3 and not cells[0].startswith("# ")


def _count_numbers(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if is_number(cell))


def _first_data(head: Sequence[tuple[int, list[str]]]) -> int:
    """A title may hold a few numbers, but it starts with a word and has no frame and four sides."""
    data = [(n, cells) for n, (_, cells) in enumerate(head) if is_data(cells)]
    boxes = (n for n, cells in data if is_number(cells[0]) or _count_numbers(cells) >= 5)
    return next(boxes, data[0][0] if data else len(head))


def trimmed(cells: Sequence[str]) -> list[str]:
    """The cells without spaces around them and without the empty ones at the end."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


@dataclass(frozen=True)
class Columns:
    """Some columns of a sheet, by the names that the reader gave them."""

    source: str
    lines: NDArray[np.int64]
    numbers: dict[str, NDArray[np.float64]]
    """NaN where a cell is empty."""
    texts: dict[str, tuple[NDArray[np.int32], list[str]]]

    def place(self, row: int) -> str:
        return f"{self.source}, line {self.lines[row]}"

    def kept(self, rows: NDArray[np.bool_]) -> Columns:
        return Columns(
            self.source,
            self.lines[rows],
            {key: values[rows] for key, values in self.numbers.items()},
            {key: _used(codes[rows], texts) for key, (codes, texts) in self.texts.items()},
        )


def _used(codes: NDArray[np.int32], texts: list[str]) -> tuple[NDArray[np.int32], list[str]]:
    used, renumbered = np.unique(codes, return_inverse=True)
    return renumbered.astype(np.int32), [texts[code] for code in used.tolist()]


class Sheet:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        self.separator = max(_SEPARATORS, key=self._fit)
        head = self._head(self.separator)
        start = _first_data(head)
        self.above = head[:start]
        """The line numbers and cells of the titles, comments and header."""
        self.sample = [cells for _, cells in head[start:] if is_data(cells)]
        """The first rows of data."""
        self.first_line = head[start][0] if self.sample else self.above[-1][0] + 1 if head else 1

    def rows(self, first_line: int) -> Iterator[tuple[int, list[str]]]:
        """The line number and cells of each row from here on that is not empty."""
        lines = self._lines(first_line)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        line = first_line
        try:
            for cells in reader:
                if any(cells) and (cells[0].strip() or any(map(str.strip, cells))):
                    yield line, cells
                line = first_line + reader.line_num
        except csv.Error:
            raise InputError(
                f"{self.name}, line {line}: a quotation mark is out of place."
            ) from None

    def columns(
        self, first_line: int, numbers: Mapping[str, int], texts: Mapping[str, int], width: int
    ) -> Columns:
        """Read the columns at these positions of `width` columns, from a line to the end."""
        body = self.text.split("\n", first_line - 1)[first_line - 1 :]
        data = body[0].encode().rstrip(b"\n") + b"\n" if body else b"\n"
        count = data.count(b"\n")
        check_box_count(self.name, count)
        self._check_last_row(data, first_line + count - 1)
        kinds = {f"f{at}": pa.string() for at in texts.values()}
        kinds |= {f"f{at}": pa.float64() for at in numbers.values()}
        table = _clean_table(data, self.separator, kinds)
        if table is not None and len(table) == count:
            lines = np.arange(first_line, first_line + count)
            values = {key: to_numpy(table[f"f{at}"].chunks, float) for key, at in numbers.items()}
        else:
            wanted = sorted({*numbers.values(), *texts.values()})
            table, lines = self._tidied(first_line, wanted, width)
            cells = {key: table[f"f{at}"] for key, at in numbers.items()}
            values = parse_numbers(cells, self.separator, Columns(self.name, lines, {}, {}).place)
        codes = {key: to_codes(table[f"f{at}"]) for key, at in texts.items()}
        return Columns(self.name, lines, values, codes)

    def _lines(self, first_line: int) -> Iterator[str]:
        return islice((m[0] for m in re.finditer(r".*\n|.+", self.text)), first_line - 1, None)

    def _head(self, separator: str) -> list[tuple[int, list[str]]]:
        lines = enumerate(self.text[:_HEAD_CHARACTERS].split("\n"), 1)
        rows = (
            (number, trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True))))
            for number, line in lines
        )
        return list(islice((row for row in rows if row[1]), _HEAD_ROWS))

    def _fit(self, separator: str) -> tuple[int, int]:
        """The right separator sets the most numbers free; with no data, the most names."""
        if separator not in self.text[:_HEAD_CHARACTERS]:
            return 0, 0
        rows = [cells for _, cells in self._head(separator)]
        numbers = sum(bool(is_number(cell)) for row in rows if is_data(row) for cell in row)
        return numbers, max(map(len, rows), default=0) if separator != " " else 0

    def _check_last_row(self, data: bytes, line: int) -> None:
        if self.text.endswith("\n") or not self.sample:
            return
        last = data[data.rfind(b"\n", 0, -1) + 1 :].decode()
        count = last.strip(" \n").count(self.separator) + 1
        others = self.sample[:-1] or self.sample
        if re.match(r"[^#]*[0-9]", last) and count < min(map(len, others)):
            raise InputError(
                f"{self.name}, line {line}: the last row has only {count} of {len(others[0])} "
                "columns. The file seems to be cut short."
            )

    def _tidied(
        self, first_line: int, wanted: list[int], width: int
    ) -> tuple[pa.Table, NDArray[np.int64]]:
        """The wanted cells as text, without the empty rows and comments."""
        text, lines = io.StringIO(), array("q")
        write = csv.writer(text).writerow
        names = [f"f{at}" for at in wanted]
        write(names)
        for line, cells in self.rows(first_line):
            if cells[0].startswith("#") and not is_data(trimmed(cells)):
                continue
            if not lines:  # A spreadsheet pads every row to its widest, which may hold a remark.
                width = max(width, len(cells))
            if len(cells) > width and len(trimmed(cells)) > width:
                raise InputError(
                    f"{self.name}, line {line}: the row has {len(trimmed(cells))} cells, where "
                    f"{width} are expected. Look for a stray separator or a missing line break."
                )
            if len(cells) <= wanted[-1]:
                cells += [""] * (wanted[-1] + 1 - len(cells))
            write([cells[at].strip() for at in wanted])
            lines.append(line)
        table = pyarrow.csv.read_csv(
            owned_copy(text.getvalue().encode()),
            pyarrow.csv.ReadOptions(block_size=2**24),
            pyarrow.csv.ParseOptions(newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        return table, np.array(lines, np.int64)


def _clean_table(data: bytes, separator: str, kinds: Mapping[str, pa.DataType]) -> pa.Table | None:
    """The table in one quick pass, or None when the text needs tidying first."""
    if (b'"' in data and b' "' in data) or (separator == " " and re.search(rb"(?m)^ |  ", data)):
        return None
    try:
        table = pyarrow.csv.read_csv(
            owned_copy(data),
            pyarrow.csv.ReadOptions(autogenerate_column_names=True),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(
                column_types=kinds, include_columns=list(kinds), null_values=[]
            ),
        )
    except pa.ArrowInvalid, pa.ArrowKeyError:
        return None
    return table
