"""Finds trackers: the modules of `uwdash.trackers`, and the `uwdash.trackers` entry points."""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

import uwdash.trackers
from uwdash.errors import InputError
from uwdash.trackers.core.tracker import Tracker


@cache
def get_tracker(name: str) -> Tracker:
    # The name points to its module, so one tracker does not wait for the others' imports.
    module = name.partition("-")[0]
    likely = _trackers_in(module) if module in _modules() else {}
    if tracker := likely.get(name) or all_trackers().get(name):
        return tracker
    if module in _modules() and not likely and (advice := _read(module, "WHEN_MISSING", "")):
        raise InputError(advice)
    raise InputError(f"There is no tracker {name!r}. Choose from: {', '.join(all_trackers())}.")


@cache
def all_trackers() -> dict[str, Tracker]:
    trackers: dict[str, Tracker] = {}
    for module in _modules():
        trackers |= _trackers_in(module)
    for entry in entry_points(group="uwdash.trackers"):
        trackers |= {tracker.name: tracker for tracker in entry.load().TRACKERS}
    return trackers


@cache
def _modules() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(uwdash.trackers.__path__)]


def _trackers_in(module: str) -> dict[str, Tracker]:
    return {tracker.name: tracker for tracker in _read(module, "TRACKERS", ())}


def _read(module: str, name: str, default: Any) -> Any:
    return getattr(import_module(f"uwdash.trackers.{module}"), name, default)
