"""The buttons that save a chart as a picture."""

from pathlib import Path

from uwdash.ui.components import component


def chart_download(name: str) -> None:
    component(Path(__file__))(key=f"download-{name}", data={"name": name})
