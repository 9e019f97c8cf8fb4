"""Builds the OpenAPI description from the routes themselves, so that it cannot fall behind them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from flask import current_app
from pydantic import BaseModel, TypeAdapter

from accessctl.panel.guard import View, access_to

JSON = "application/json"


class Problem(BaseModel, defer_build=True):
    error: str


@dataclass(frozen=True, slots=True)
class Operation:
    gives: Any = None
    """The type of the JSON, or the media type of anything else."""
    status: int = 200
    query: type[BaseModel] | None = None
    body: type[BaseModel] | None = None
    form: type[BaseModel] | None = None
    """The fields that go with uploaded files."""


def described(gives: Any = None, status: int = 200, **takes: type[BaseModel]) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.__dict__["operation"] = Operation(gives, status, **takes)
        return view

    return mark


def description() -> dict[str, Any]:
    schemas: dict[str, Any] = {}

    def schema_of(kind: Any) -> dict[str, Any]:
        schema = TypeAdapter(kind).json_schema(ref_template="#/components/schemas/{model}")
        schemas.update(schema.pop("$defs", {}))
        return schema

    paths: dict[str, dict[str, Any]] = {}
    for rule in current_app.url_map.iter_rules():
        if rule.rule.startswith("/api/"):
            (method,) = (rule.methods or set()) - {"HEAD"}
            path = paths.setdefault(re.sub(r"<(\w+)>", r"{\1}", rule.rule), {})
            path[method.lower()] = _operation(rule.endpoint, sorted(rule.arguments), schema_of)
    return {
        "openapi": "3.1.0",
        "info": {"title": "accessctl", "version": version("accessctl")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(
    endpoint: str, in_path: list[str], schema_of: Callable[[Any], dict[str, Any]]
) -> dict[str, Any]:
    view, access = current_app.view_functions[endpoint], access_to(endpoint)
    assert access
    operation: Operation = view.__dict__["operation"]
    in_query = schema_of(operation.query)["properties"] if operation.query else {}
    success: dict[str, Any] = {"description": "Done."}
    if isinstance(operation.gives, str):
        success["content"] = {operation.gives: {}}
    elif operation.gives:
        success["content"] = {JSON: {"schema": schema_of(operation.gives)}}
    found: dict[str, Any] = {
        "operationId": view.__name__,
        "summary": view.__doc__,
        "description": f"Needs the {access.role} role.",
        "parameters": [
            *(
                {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
                for name in in_path
            ),
            *({"name": name, "in": "query", "schema": schema} for name, schema in in_query.items()),
        ],
        "responses": {
            str(operation.status): success,
            "default": {"description": "Refused.", "content": {JSON: {"schema": schema_of(Problem)}}},
        },
    }
    if operation.body:
        found["requestBody"] = {"required": True, "content": {JSON: {"schema": schema_of(operation.body)}}}
    if operation.form:
        form = schema_of(operation.form)
        form["properties"]["file"] = {"type": "array", "items": {"type": "string", "format": "binary"}}
        found["requestBody"] = {"required": True, "content": {"multipart/form-data": {"schema": form}}}
    return found
