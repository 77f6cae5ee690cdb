"""Writes docs/parameters.md from the trackers' own parameter models."""

from collections import defaultdict

from benchmarks.harness import ROOT, Table
from uwdash.trackers.core.registry import all_trackers
from uwdash.trackers.core.tracker import PostProcessing, TrackerParameters

PAGE = ROOT / "docs" / "parameters.md"
HEADING = """# Tracker parameters

Written by `python -m benchmarks.parameter_tables`. The `ultralytics-…` trackers take the parameters
of the installed ultralytics, which `uwdash trackers NAME` lists.
"""


def page() -> str:
    names: dict[type[TrackerParameters], list[str]] = defaultdict(list)
    for tracker in all_trackers().values():
        if not tracker.name.startswith("ultralytics"):
            names[tracker.parameters].append(tracker.name)
    tables = [_table(", ".join(names[model]), model, PostProcessing) for model in names]
    return "\n".join([HEADING, _table("Every tracker", PostProcessing, None), *tables])


def _table(title: str, model: type[PostProcessing], shared: type[PostProcessing] | None) -> str:
    usual = {name: field.default for name, field in shared.model_fields.items()} if shared else {}
    rows = [
        (f"`{name}`", "unset" if field.default is None else field.default, field.description)
        for name, field in model.model_fields.items()
        if name not in usual or usual[name] != field.default
    ]
    return (
        Table(title, "", ("Parameter", "Default", "Meaning"), rows)
        .markdown()
        .replace("\n" * 4, "\n\n")
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
