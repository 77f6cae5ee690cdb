"""Tables, charts and empty states, the same on every page."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import streamlit as st

from uwdash.formats.spreadsheet import table_csv
from uwdash.resources import PAGES
from uwdash.scoring.glossary import GLOSSARY
from uwdash.ui.components.chart_download import chart_download

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

_MOST_STATIC_ROWS = 40
_MOST_STYLED_CELLS = 5000
"""pandas styles cell by cell, which is slow."""
_FORMATS = {"fraction": "%.3f", "rate": "%.3f", "count": "%,d"}


class PageEnd(Exception):
    """Ends a page. Unlike `st.stop`, it leaves the shell to draw the page's link."""


def end_page() -> NoReturn:
    raise PageEnd


def empty_state(message: str, page: str | None = None, action: str = "") -> None:
    """Say in Markdown what is missing and what to do next, with a link to a page such as `run`."""
    with st.container(border=True):
        st.markdown(message)
        if page:
            label = action or f"Go to {page.capitalize()}"
            st.page_link(PAGES / f"{page}.py", label=label, icon=":material/arrow_forward:")


def table(
    rows: pd.DataFrame,
    name: str,
    columns: Mapping[str, Any] | None = None,
    static: bool | None = None,
    caption: str = "",
    exported: pd.DataFrame | None = None,
    **details: Any,
) -> Any:
    """A table that downloads as `name`.csv. Each name may occur once on a page.

    A column named by a glossary key, such as `hota`, gets that metric's title, help and format.
    A short table with a `species` column is `static` HTML. Any other is an `st.dataframe`, with
    `columns` as its `column_config`; its selection is returned. Where `rows` are abridged,
    `exported` is what downloads.
    """
    from uwdash.figures.tables import column_title, html_table

    if static is None:
        static = "species" in rows and len(rows) <= _MOST_STATIC_ROWS and not (columns or details)
    selection = None
    with st.container(key=f"table-{name}", gap="xsmall"):
        if static:
            st.html(html_table(rows))
        else:
            config = {column: metric_column(column) for column in rows if column in GLOSSARY}
            config |= {"species": "Species", **(columns or {})}
            details.setdefault("hide_index", True)
            selection = st.dataframe(
                _italic_species(rows), column_config=config, placeholder="n/a", **details
            )
        footer = st.container(horizontal=True, horizontal_alignment="right", wrap=False)
        if caption:
            footer.caption(caption, width="stretch")
        footer.download_button(
            "CSV",
            lambda: table_csv(
                (rows if exported is None else exported).rename(columns=column_title)
            ),
            f"{name}.csv",
            "text/csv",
            key=f"csv-{name}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    return selection


def _italic_species(rows: pd.DataFrame) -> Any:
    from uwdash.figures.tables import SPECIES_COLUMNS, is_species

    named = [column for column in SPECIES_COLUMNS if column in rows]
    if not named or rows.size > _MOST_STYLED_CELLS:
        return rows
    # The grid has no font-style, but it starts a cell's font with whatever font-weight says.
    styled = rows.reset_index(drop=True).style.format(precision=3, thousands=",", na_rep="n/a")
    return styled.map(lambda name: "font-weight: italic" * is_species(name), subset=named)


def metric_column(metric: str, **details: Any) -> Any:
    term = GLOSSARY[metric]
    return st.column_config.NumberColumn(
        term.name, help=term.help, format=_FORMATS[term.unit], **details
    )


def chart(figure: go.Figure, name: str, wide: bool = False, **details: Any) -> Any:
    """A figure that downloads as `name`.svg or .png. Each name may occur once on a page.

    On a phone, a `wide` one scrolls sideways instead of being squeezed. Other arguments, such as
    `on_select` and `key`, go to `st.plotly_chart`.
    """
    config = {
        "displaylogo": False,
        "modeBarButtonsToRemove": ["lasso2d", "select2d", "autoScale2d"],
    }
    with st.container(key=f"{'wide-' * wide}chart-{name}", gap=None):
        details.setdefault("key", f"plot-{name}")
        selection = st.plotly_chart(figure, config=config, **details)
        chart_download(name)
    return selection


def explain(metrics: Iterable[str]) -> None:
    """What these metrics mean and which way is better, for readers who cannot hover."""
    with st.expander("What these measures mean", type="compact"):
        st.markdown("\n".join(f"- **{GLOSSARY[m].name}.** {GLOSSARY[m].help}" for m in metrics))
