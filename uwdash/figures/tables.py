"""Tables as HTML, for the report and for pages. A column named by a glossary key is that metric."""

from html import escape
from typing import Any

import pandas as pd

from uwdash.scoring.glossary import GLOSSARY
from uwdash.species import UNLABELLED

ALL_SPECIES = "All species"
SPECIES_COLUMNS = ("species", "Named as")


def is_species(name: object) -> bool:
    """Our own words, and what stands in brackets, are not set in italics."""
    text = str(name)
    return text not in (UNLABELLED, ALL_SPECIES) and text[:1] + text[-1:] != "()"


def column_title(column: str) -> str:
    return (
        GLOSSARY[column].name
        if column in GLOSSARY
        else "Species"
        if column == "species"
        else column
    )


def html_table(table: pd.DataFrame) -> str:
    """Species are in italics, and each metric's heading explains it."""
    sides = ["number" if kind.kind in "iuf" else "text" for kind in table.dtypes]
    head = "".join(
        f'<th class="{side}">{_heading(column)}</th>'
        for column, side in zip(table.columns, sides, strict=True)
    )
    rows = (
        "".join(
            f'<td class="{side}">{_cell(column, value)}</td>'
            for column, side, value in zip(table.columns, sides, row, strict=True)
        )
        for row in table.itertuples(index=False)
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    parts = f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>"
    return f'<div class="uw-table"><table>{parts}</table></div>'


def number_text(column: str, value: Any) -> str:
    if pd.isna(value):
        return "n/a"
    whole = column in GLOSSARY and GLOSSARY[column].unit == "count"
    if whole or not isinstance(value, float):
        return f"{value:,.0f}"
    # A density's size depends on the user's unit of area.
    return f"{value:.4g}" if column.casefold().startswith("density") else f"{value:,.3f}"


def _heading(column: str) -> str:
    if term := GLOSSARY.get(column):
        return f'<abbr title="{escape(term.help)}">{escape(term.name)}</abbr>'
    return escape(column_title(column))


def _cell(column: str, value: Any) -> str:
    if not isinstance(value, str):
        return number_text(column, value)
    italic = column in SPECIES_COLUMNS and is_species(value)
    return f"<i>{escape(value)}</i>" if italic else escape(value)
