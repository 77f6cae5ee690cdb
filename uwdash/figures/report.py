"""The report: one HTML file that holds its figures and pictures, and so opens offline."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from uwdash.figures.tables import html_table
from uwdash.scoring.glossary import GLOSSARY


@dataclass(frozen=True)
class Sentence:
    text: str
    species: str | None = None
    """It comes first, in italics."""


@dataclass(frozen=True)
class Crop:
    jpeg: bytes
    caption: Sentence


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    figure: go.Figure | None = None
    tables: Sequence[pd.DataFrame] = ()
    crops: Sequence[Crop] = ()


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    simulated: bool
    findings: Sequence[Sentence]
    sections: Sequence[Section]


def render(report: Report) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    templates.filters |= {"table": html_table, "plot": _plot, "base64": _base64}
    columns = {c for section in report.sections for table in section.tables for c in table}
    terms = [term for key, term in GLOSSARY.items() if key in columns]
    page = templates.get_template("report.html")
    return page.render(report=report, terms=terms, plotly=get_plotlyjs())


def _plot(figure: go.Figure) -> str:
    config = {"displaylogo": False, "responsive": True, "toImageButtonOptions": {"format": "svg"}}
    on_paper = go.Figure(figure).update_layout(template="plotly_white")
    return str(on_paper.to_html(config, full_html=False, include_plotlyjs=False))


def _base64(data: bytes) -> str:
    return b64encode(data).decode()
