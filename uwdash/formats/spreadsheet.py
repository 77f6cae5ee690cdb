"""CSV that is safe to open in a spreadsheet: text never becomes a formula."""

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
BYTE_ORDER_MARK = "\ufeff".encode()
"""Without it, Excel garbles accented names."""


def as_text(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would calculate."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def table_csv(table: pd.DataFrame) -> bytes:
    """A table as a CSV file. Its index is written only when it has a name."""

    def safe(value: Any) -> Any:
        return as_text(value) if isinstance(value, str) else value

    is_named = any(name is not None for name in table.index.names)
    table = table.reset_index(drop=not is_named, allow_duplicates=True)
    for position, kind in enumerate(table.dtypes):
        if kind.kind not in "biufcmM":
            cells = table.iloc[:, position].astype(object)
            table.isetitem(position, cells.map(safe, na_action="ignore"))
    text = table.rename(columns=safe).to_csv(index=False, lineterminator="\r\n")
    return BYTE_ORDER_MARK + text.encode(errors="replace")
