"""Numbers as spreadsheets show them: decimal commas, thousands separators, n/a."""

import re
from collections.abc import Callable, Mapping

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from uwdash.errors import InputError
from uwdash.formats.core.arrow import from_numpy, to_numpy

_NUMBER = r"[+-]?([0-9]+([.,][0-9]+|\.)?|[.,][0-9]+)([eE][+-]?[0-9]+)?"
_NO_VALUE = r"(?i)^(|nan|na|n/a|#n/a|null|none|-)$"

is_number = re.compile(_NUMBER).fullmatch


def parse_numbers(
    columns: Mapping[str, pa.ChunkedArray], separator: str, place: Callable[[int], str]
) -> dict[str, NDArray[np.float64]]:
    """Columns of text as numbers, with NaN for no value. One file has one decimal mark."""
    import pyarrow.compute as pc

    def anywhere(pattern: str) -> bool:
        found = (pc.match_substring_regex(column, pattern) for column in columns.values())
        return any(pc.any(cells).as_py() for cells in found)

    # 1,234 could be either. It is read only where other cells, or semicolons, show which.
    commas = anywhere(",") and anywhere(_decimal_mark(",", "."))
    points = anywhere(_decimal_mark(".", ","))
    decimal_commas = not points and (commas or (separator == ";" and not anywhere(r"\.")))
    grouping = "." if commas and not points else "," if points and not commas else ""
    group = f"[{grouping} '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]"
    is_grouped = anywhere(group)
    values = {}
    for key, column in columns.items():
        cells = pc.replace_substring(column, "\N{MINUS SIGN}", "-")
        if is_grouped:
            pattern = f"^(-?[1-9][0-9]{{0,2}}){group}(?:([0-9]{{3}}){group})?([0-9]{{3}}([.,].*)?)$"
            cells = pc.replace_substring_regex(cells, pattern, r"\1\2\3")
        if decimal_commas:
            cells = pc.replace_substring(cells, ",", ".")
        cells = pc.replace_substring_regex(cells, _NO_VALUE, "nan")
        good = pc.match_substring_regex(cells, f"^(nan|{_NUMBER.replace('[.,]', '[.]')})$")
        bad = pc.filter(from_numpy(np.arange(len(cells))), pc.invert(good))
        if len(bad):
            row = bad[0].as_py()
            raise _not_a_number(place(row), key, column[row].as_py())
        values[key] = to_numpy(cells.cast(pa.float64()).chunks, float)
    return values


def _decimal_mark(mark: str, other: str) -> str:
    """A pattern for cells in which `mark` cannot be separating thousands."""
    return f"^-?0?[{mark}]|[{mark}]([0-9]{{1,2}}|[0-9]{{4,}})$|([0-9]|[{other}])[0-9]{{3}}[{mark}]"


def _not_a_number(place: str, column: str, cell: str) -> InputError:
    grouped = re.fullmatch(r"[-+0-9.,'\s]+", cell)
    advice = " Use one decimal mark throughout, and no thousands separators." if grouped else ""
    return InputError(f"{place}: {column} is {cell[:40]!r}, which is not a number.{advice}")
