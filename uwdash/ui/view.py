"""Widgets whose values are the view, and so go into links and saved views.

A value is kept by its id and never by its label, and a link holds defaults too, so that it means
the same later. Values outlive a visit to another page. A link's value that is not among the
options is reported; one that merely went stale in this tab gives way to the default.

    species = view.choose("Species", "species", names)
    if view.tabs("tab", {"causes": "Causes", "gallery": "Gallery"}) == "gallery": ...
    st.button("Watch", on_click=lambda: view.go("review", run=entry.id, frame=120))

Keys belong to their page, except those of the scope. Other arguments go to the Streamlit widget.
Call these outside fragments: the link is made at the end of a full run of the page.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

import streamlit as st

from uwdash.resources import PAGES
from uwdash.ui.text import plain

SCOPE_KEYS = (
    *("pin", "tag", "videos", "truth", "iou", "protocol", "match_species"),
    *("trackers", "strides", "scales"),
)
"""These carry over between pages, and so does `truth.<video id>`."""


@dataclass
class _State:
    page: str = ""
    stored: dict[tuple[str, str], str] = field(default_factory=dict)
    asked: set[tuple[str, str]] = field(default_factory=set)
    """What a link asked for, until the user changes something."""
    shown: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    widgets: dict[str, object] = field(default_factory=dict)
    """The options of each widget in this run."""
    in_browser: dict[str, object] = field(default_factory=dict)
    """The same for the run before, if that was of this page and reached its end."""
    ended: bool = False


def choose[Option](
    label: str,
    key: str,
    options: Iterable[Option] | Mapping[Option, str],
    default: Option | None = None,
    resets: Iterable[str] = (),
    **details: Any,
) -> Option:
    """One of at least one option: ids, or a map from id to label. The default is the first.

    A new choice restores the defaults of the keys that it `resets`.
    """
    labels = _labels(options)
    chosen = _one_of(labels, label, key, default)
    details |= _bind(key, chosen, {"index": list(labels).index(chosen)}, labels, resets)
    st.selectbox(label, list(labels), format_func=labels.__getitem__, **details)
    return chosen


def choose_many[Option](
    label: str,
    key: str,
    options: Iterable[Option] | Mapping[Option, str],
    default: Iterable[Option] = (),
    **details: Any,
) -> list[Option]:
    labels = _labels(options)
    by_text = {encode(option): option for option in labels}
    texts = get_many(key)
    if unknown := [text for text in texts or () if text not in by_text]:
        _report(label, key, ", ".join(unknown))
    chosen = [by_text[text] for text in texts or () if text in by_text]
    if texts is None or (unknown and not chosen and not was_asked(key)):
        chosen = [option for option in default if option in labels]
    details |= _bind(key, chosen, {"default": chosen}, labels)
    st.multiselect(label, list(labels), format_func=labels.__getitem__, **details)
    return chosen


def buttons[Option](
    label: str,
    key: str,
    options: Iterable[Option] | Mapping[Option, str],
    default: Option | None = None,
    resets: Iterable[str] = (),
    **details: Any,
) -> Option:
    """As `choose`, in a row of buttons. Their labels are Markdown."""
    labels = _labels(options)
    chosen = _one_of(labels, label, key, default)
    details |= _bind(key, chosen, {"default": chosen}, labels, resets)
    st.segmented_control(
        label, list(labels), required=True, format_func=labels.__getitem__, **details
    )
    return chosen


def tabs(key: str, options: Mapping[str, str], default: str | None = None) -> str:
    """The open one of several sections, so that the page draws that one alone."""
    return buttons("Section", key, options, default, label_visibility="collapsed")


def sections(parts: Mapping[str, tuple[str, Callable[[], None]]]) -> None:
    """Tabs, each with its title and the function that draws it."""
    parts[tabs("tab", {key: title for key, (title, _) in parts.items()})][1]()


def toggle(label: str, key: str, default: bool = False, **details: Any) -> bool:
    text = _stored(key)
    if text not in (None, "true", "false"):
        _report(label, key, text)
    chosen = {"true": True, "false": False}.get(text or "", default)
    st.toggle(label, **_bind(key, chosen, {"value": chosen}), **details)
    return chosen


def number[Number: (int, float)](
    label: str,
    key: str,
    default: Number,
    low: Number,
    high: Number,
    **details: Any,
) -> Number:
    """A whole number if the default is one."""
    chosen = get_number(key, default, low, high, label)
    details |= _bind(key, chosen, {"value": chosen}, (low, high))
    st.number_input(label, low, high, **details)
    return chosen


def text(label: str, key: str, default: str = "", **details: Any) -> str:
    chosen = get(key, default)
    st.text_input(label, **_bind(key, chosen, {"value": chosen}), **details)
    return chosen


def get(key: str, default: str = "") -> str:
    """A value that has no widget, such as a clicked card. It goes into the link."""
    stored = _stored(key)
    return show(key, default if stored is None else stored)


def get_number[Number: (int, float)](
    key: str, default: Number, low: Number, high: Number, label: str = ""
) -> Number:
    """A number that has no widget, such as the player's frame. It goes into the link."""
    stored = _stored(key)
    try:
        chosen = default if stored is None else type(default)(stored)
    except ValueError:
        chosen = math.nan  # type: ignore[assignment]
    if not low <= chosen <= high:
        _report(label or key, key, stored)
        chosen = default
    return show(key, chosen)


def get_many(key: str) -> list[str] | None:
    """The items of a stored list, or None if there is no such value."""
    stored = _stored(key)
    return None if stored is None else [unquote(item) for item in stored.split(",") if item]


def show[Option](key: str, value: Option) -> Option:
    """Put a value into this page's link, without keeping it for later."""
    _state().shown[key] = encode(value)
    return value


def put(**values: Any) -> None:
    """Change values, from a callback or before their widgets. None restores the default."""
    _state().asked.clear()
    _store(_state().page, values)


def forget(*keys: str) -> None:
    """Restore defaults, without the user's having asked for it."""
    _store(_state().page, dict.fromkeys(keys))


def go(page: str, **values: Any) -> None:
    """Open another page, such as `review`, with these values. It works in callbacks too.

    The scope goes along, unless `videos` are given: then it starts afresh from those.
    """
    state = _state()
    if "videos" in values:
        state.stored = {place: kept for place, kept in state.stored.items() if place[0]}
    elif "videos" in state.shown:
        values["videos"] = state.shown["videos"].split(",")
    state.asked = _store(page, values)
    st.switch_page(PAGES / f"{page}.py")


def load(page: str, values: Mapping[str, str]) -> None:
    """Replace the whole view by that of a link."""
    state = _state()
    state.stored = {}
    state.asked = _store(page, values)


def begin(page: str) -> None:
    """Start a run of a page. The first one in a tab takes its values from the address."""
    if "view" not in st.session_state:
        load(page, st.query_params.to_dict())
    state = _state()
    state.in_browser = state.widgets if state.ended and state.page == page else {}
    state.page, state.shown, state.widgets, state.problems, state.ended = page, {}, {}, [], False


def end() -> list[str]:
    """Finish a run of a page, and say in Markdown what it could not restore."""
    _state().ended = True
    return _state().problems


def shown() -> dict[str, str]:
    """Every value that this run of the page has used."""
    return dict(_state().shown)


def chosen() -> list[str]:
    """The keys of this page that the user or a link has set. The others hold defaults."""
    return [key for key in _state().shown if _stored(key) is not None]


def unused() -> dict[str, str]:
    """What a link asked of this page, and no widget has taken."""
    state = _state()
    asked = (place for place in state.asked if place[0] == state.page and place in state.stored)
    return {key: state.stored[page, key] for page, key in asked if key not in state.shown}


def was_asked(key: str) -> bool:
    return _place(_state().page, key) in _state().asked


def encode(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(encode(item).replace("%", "%25").replace(",", "%2C") for item in value)
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def _state() -> _State:
    return st.session_state.setdefault("view", _State())


def _place(page: str, key: str) -> tuple[str, str]:
    return "" if key.partition(".")[0] in SCOPE_KEYS else page, key


def _stored(key: str) -> str | None:
    return _state().stored.get(_place(_state().page, key))


def _store(page: str, values: Mapping[str, Any]) -> set[tuple[str, str]]:
    stored = _state().stored
    for key, value in values.items():
        stored.pop(_place(page, key), None)
        if value is not None:
            stored[_place(page, key)] = encode(value)
    return {_place(page, key) for key, value in values.items() if value is not None}


def _labels[Option](options: Iterable[Option] | Mapping[Option, str]) -> Mapping[Option, str]:
    return options if isinstance(options, Mapping) else {option: str(option) for option in options}


def _one_of[Option](
    options: Iterable[Option], label: str, key: str, default: Option | None
) -> Option:
    by_text, text = {encode(option): option for option in options}, _stored(key)
    if text in by_text:
        return by_text[text]
    if text is not None:
        _report(label, key, text)
    return next((option for option in options if option == default), next(iter(options)))


def _bind(
    key: str, value: Any, start: dict[str, Any], options: object = (), resets: Iterable[str] = ()
) -> dict[str, Any]:
    """`start` is the argument that makes `value` this kind of widget's default."""
    widget_key = "-".join(("view", *filter(None, _place(_state().page, key))))

    def take_change() -> None:
        put(**dict.fromkeys(resets), **{key: encode(st.session_state[widget_key])})

    # A value that the browser already holds is not sent again: that would undo what is being typed.
    # It goes as the default, for a widget that loaded too late to see the run that did send it.
    held = _state().in_browser.get(widget_key) == options
    if not (held and st.session_state.get(widget_key) == value):
        st.session_state[widget_key], start = value, {}
    _state().widgets[widget_key] = options
    show(key, value)
    return {"key": widget_key, "on_change": take_change, **start}


def _report(label: str, key: str, value: object) -> None:
    if was_asked(key):
        _state().problems.append(
            f"This link asks for “{plain(value)}” under *{plain(label)}*, and there is no such "
            "thing here. It may have been deleted, so this is not the view that was shared."
        )
