"""A form for any config model. It returns only what the user set, and keeps that in the link."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any

import streamlit as st

from uwdash.config import Config
from uwdash.errors import InputError
from uwdash.ui import view
from uwdash.ui.jobs import duration
from uwdash.ui.text import plain

Values = dict[str, Any]


def model_form(
    model: type[Config],
    key: str,
    names: Collection[str] | None = None,
    given: Mapping[str, Any] | None = None,
    choices: Mapping[str, Sequence[str]] | None = None,
    step_seconds: Collection[float] = (),
) -> Values:
    """Controls for the fields in `names`, starting from the `given` values.

    `choices` suggests texts for a field. `step_seconds` are the times between detection frames,
    with which ages are shown in seconds too.
    """
    fields = {n: field for n, field in _fields(model).items() if names is None or n in names}
    start = {name: value for name, value in (given or {}).items() if name in fields}
    changed = _stored(model, key, start, fields)
    # From the model itself, since one default can follow another value.
    values = model.checked(**changed).model_dump(mode="json")

    def take_change(name: str, widget: str) -> None:
        # Read again, since several fields can change between two runs of the page.
        wanted = _stored(model, key, start, fields) | {name: st.session_state[widget]}
        try:
            model.checked(**wanted)
            view.put(**{key: json.dumps(wanted)})
        except InputError as error:
            st.toast(plain(error), icon=":material/error:")

    grid = st.grid(3, min_column_width=170, vertical_alignment="bottom")
    for name, field in sorted(fields.items(), key=lambda item: item[1]["type"] == "boolean"):
        label = name
        if field.get("steps") and step_seconds and values[name] is not None:
            label += f" ({_in_seconds(values[name], step_seconds)})"
        widget = widget_key(f"form-{key}-{name}", values[name])
        shared = {"key": widget, "on_change": take_change, "args": [name, widget]}
        with grid:
            _control(label, field, values[name], (choices or {}).get(name), shared)
    if changed != start:
        restore = {key: None}
        st.button(
            "Restore the defaults",
            f"restore-{key}",
            type="tertiary",
            on_click=view.put,
            kwargs=restore,
        )
    return changed


def widget_key(name: str, value: object) -> str:
    """The same key while the widget holds this value, and a new one to make it take another.

    Setting the value on every run would undo what the user is typing at that moment.
    """
    versions = st.session_state.setdefault("widget-versions", Counter())
    if st.session_state.get(f"{name}-{versions[name]}", value) != value:
        versions[name] += 1
    return f"{name}-{versions[name]}"


@cache
def _fields(model: type[Config]) -> dict[str, Values]:
    """Each field's schema, with that of an optional one flattened."""
    return {
        name: field | field.get("anyOf", [{}])[0] | {"optional": "anyOf" in field}
        for name, field in model.model_json_schema()["properties"].items()
    }


def _stored(model: type[Config], key: str, start: Values, names: Collection[str]) -> Values:
    try:
        stored = json.loads(view.get(key, json.dumps(start)))
        typed = model.checked(**stored).model_dump(mode="json")
        return {name: typed[name] for name in stored if name in names}
    except (ValueError, TypeError) as error:
        st.warning(f"The settings in this link cannot be used. {plain(error)}")
        return start


def _in_seconds(steps: float, step_seconds: Collection[float]) -> str:
    ends = (steps * min(step_seconds), steps * max(step_seconds))
    texts = (f"{seconds:.2g} s" if seconds < 10 else duration(seconds) for seconds in ends)
    return " to ".join(dict.fromkeys(texts))


def _control(
    label: str, field: Values, value: Any, choices: Sequence[str] | None, shared: Values
) -> None:
    shared["help"] = field.get("description")
    if field["type"] == "boolean":
        st.toggle(label, value, **shared)
        return
    first = value
    if field["optional"]:
        # Only a control that starts empty can be emptied.
        first, shared["placeholder"] = None, "Unset"
        if value is not None:
            st.session_state[shared["key"]] = value
    if "enum" in field or choices is not None:
        options = list(dict.fromkeys(filter(None, [*(choices or field.get("enum", ())), value])))
        index = options.index(first) if first else None
        st.selectbox(label, options, index, accept_new_options="enum" not in field, **shared)
    elif field["type"] == "string":
        st.text_input(label, first, **shared)
    else:
        st.number_input(label, value=first, **_number_range(field), **shared)


def _number_range(field: Values) -> Values:
    kind = int if field["type"] == "integer" else float
    low, high = (
        field.get(end, field.get(f"exclusive{end.title()}")) for end in ("minimum", "maximum")
    )
    fine = kind is float and high is not None and high <= 10
    return {
        "min_value": None if low is None else kind(low),
        "max_value": None if high is None else kind(high),
        "step": 0.01 if fine else kind(field.get("multipleOf", 1)),
        "format": "%d" if kind is int else "%g",
    }
