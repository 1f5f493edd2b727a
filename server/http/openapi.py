"""The OpenAPI document, generated from the routes and their types."""

import inspect
import re
from collections import defaultdict
from http import HTTPStatus
from typing import Any

import msgspec

from core.refusals import Code
from server.http.problems import Problem
from server.http.routing import Route

Json = dict[str, Any]

_WITH_TOKEN = (Code.UNAUTHENTICATED, Code.FORBIDDEN)
_ANY_ROUTE = (Code.INVALID, Code.NOT_FOUND, Code.RATE_LIMITED, Code.UNAVAILABLE)
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "For 24 hours, a repeat with this key gets the first answer.",
    "schema": {"type": "string", "pattern": "^[ -~]{1,255}$"},
}
_IF_NONE_MATCH = {
    "name": "If-None-Match",
    "in": "header",
    "description": "The `ETag` of the answer before.",
    "schema": {"type": "string"},
}
# What is served beside the route table, and takes no bearer token.
_OPEN_PATHS = {
    "GET /healthz": ("Whether the node is alive", [200]),
    "GET /readyz": ("Whether the node can serve", [200, 503]),
    "GET /metrics": ("Prometheus metrics", [200]),
    "GET /openapi.json": ("This document", [200]),
    "GET /calendar.ics": ("A worker's schedule as iCalendar, for its `?secret=`", [200, 404]),
    "GET /pictures/{id}": ("A picture of a product", [200, 404]),
    "GET /v1/ws": ("The WebSocket, whose first message carries the token", [101, 422]),
    "POST /callbacks/{method}": (
        "Signed news from a payment gateway: `wechat` or `stripe`",
        [204, 400, 404, 413, 503],
    ),
}


def describe(routes: list[Route]) -> Json:
    types = [Problem, *(_answer_type(route) for route in routes)]
    types += [route.hints["body"] for route in routes if "body" in route.hints]
    found, components = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    schemas = dict(zip(types, found, strict=True))
    paths: defaultdict[str, Json] = defaultdict(dict)
    for route in routes:
        paths[route.path][route.method.lower()] = _operation(route, schemas)
    for line, (summary, statuses) in _OPEN_PATHS.items():
        method, path = line.split()
        responses = {str(status): {"description": HTTPStatus(status).phrase} for status in statuses}
        paths[path][method.lower()] = {
            "tags": ["The node"],
            "summary": summary,
            "security": [],
            "parameters": _path_parameters(path),
            "responses": responses,
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Doorstep", "version": "1"},
        "security": [{"bearer": []}],
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    }


def _answer_type(route: Route) -> Any:
    return route.options.get("returns", route.hints["return"])


def _operation(route: Route, schemas: dict[Any, Json]) -> Json:
    summary, _, more = (inspect.getdoc(route.handler) or "").partition("\n\n")
    success: Json = {"application/json": {"schema": schemas[_answer_type(route)]}}
    if media_types := route.options.get("media_types"):
        success = {media_type: {} for media_type in media_types}
    who = f"Roles: {', '.join(sorted(route.roles))}." if route.needs_token else "Needs no token."
    operation: Json = {
        "operationId": route.handler.__name__,
        "tags": [route.tag],
        "summary": summary,
        "description": f"{more}\n\n{who}".strip(),
        "parameters": _parameters(route),
        "responses": {
            str(route.status): {"description": HTTPStatus(route.status).phrase, "content": success},
            **_problems(route, schemas[Problem]),
        },
    }
    if not route.needs_token:
        operation["security"] = []
    if route.options.get("has_etag"):
        operation["parameters"].append(_IF_NONE_MATCH)
        operation["responses"]["304"] = {"description": HTTPStatus.NOT_MODIFIED.phrase}
    if body := route.hints.get("body"):
        operation["requestBody"] = {
            "required": any(field.required for field in msgspec.structs.fields(body)),
            "content": {"application/json": {"schema": schemas[body]}},
        }
    return operation


def _path_parameters(path: str) -> list[Json]:
    return [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", path)
    ]


def _parameters(route: Route) -> list[Json]:
    parameters = _path_parameters(route.path)
    if query := route.hints.get("query"):
        parameters += [
            {
                "name": field.encode_name,
                "in": "query",
                "required": field.required,
                "schema": msgspec.json.schema(field.type),
            }
            for field in msgspec.structs.fields(query)
        ]
    return [*parameters, _IDEMPOTENCY_KEY] if _takes_key(route) else parameters


def _takes_key(route: Route) -> bool:
    return route.method == "POST" and route.needs_token


def _problems(route: Route, schema: Json) -> Json:
    codes = [*_ANY_ROUTE, *route.options.get("refusals", ())]
    if "body" in route.hints:
        codes.append(Code.TOO_LARGE)
    if route.needs_token:
        codes += _WITH_TOKEN
    if _takes_key(route):
        codes.append(Code.IDEMPOTENCY_MISMATCH)
    lines: defaultdict[int, list[str]] = defaultdict(list)
    for code in codes:
        lines[code.status].append(f"- `{code.word}`: {code.sentence}")
    content = {"application/problem+json": {"schema": schema}}
    return {
        str(status): {"description": "\n".join(lines[status]), "content": content}
        for status in sorted(lines)
    }
