"""Find out which tracker to trust on your underwater video."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from uwdash.boxes import Boxes
    from uwdash.errors import InputError
    from uwdash.formats import read_boxes, write_boxes
    from uwdash.scoring import score
    from uwdash.trackers.core.pipeline import track
    from uwdash.workspace.query import query

__all__ = ["Boxes", "InputError", "query", "read_boxes", "score", "track", "write_boxes"]

# Loaded on first use, so that `uwdash --help` does not wait for NumPy and Numba.
_HOMES = {
    "Boxes": "boxes",
    "InputError": "errors",
    "read_boxes": "formats",
    "write_boxes": "formats",
    "query": "workspace.query",
    "score": "scoring",
    "track": "trackers.core.pipeline",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'uwdash' has no attribute {name!r}")
    return getattr(import_module(f"uwdash.{_HOMES[name]}"), name)
