"""The API's reference page, drawn from its OpenAPI schema. It loads nothing, so it works at sea."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Template
from markupsafe import Markup, escape

router = APIRouter(include_in_schema=False)

Schema = dict[str, Any]


@router.get("/")
def index() -> RedirectResponse:
    return RedirectResponse("docs")


@router.get("/docs")
def reference(request: Request) -> HTMLResponse:
    schema = request.app.openapi()
    models, groups = schema["components"]["schemas"], defaultdict(list)
    for path, methods in schema["paths"].items():
        for method, call in methods.items():
            fields = [*_parameters(call), *_body_fields(call, models)]
            facts = {"method": method.upper(), "path": path, "fields": fields}
            groups[call.get("tags", ["Pages"])[0]].append(call | facts)
    page = Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
    return HTMLResponse(page.render(info=schema["info"], groups=groups, with_code=_with_code))


def _parameters(call: Schema) -> list[Schema]:
    return [
        _field(one["name"], one["in"], one.get("schema", {}), one["required"])
        for one in call.get("parameters", ())
    ]


def _body_fields(call: Schema, models: Schema) -> list[Schema]:
    body = call.get("requestBody", {})
    if not (content := body.get("content", {}).get("application/json")):
        return [_field("", "body", {"type": "file", **body}, required=True)] if body else []
    model = models[content["schema"]["$ref"].rpartition("/")[2]]
    return [
        _field(name, "JSON body", schema, name in model.get("required", ()))
        for name, schema in model["properties"].items()
    ]


def _field(name: str, place: str, schema: Schema, required: bool) -> Schema:
    default = schema.get("default")
    shown = "" if default in (None, "", [], {}) else json.dumps(default).strip('"')
    return {
        "name": name,
        "place": place,
        "type": _type(schema),
        "default": "required" if required else shown,
        "description": schema.get("description", ""),
    }


def _type(schema: Schema) -> str:
    if choices := schema.get("anyOf"):
        return " or ".join(_type(choice) for choice in choices if choice.get("type") != "null")
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    return ", ".join(map(str, schema.get("enum", ()))) or schema.get("type", "object")


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
