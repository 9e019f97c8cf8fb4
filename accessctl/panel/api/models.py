"""What the API's routes share. flask-openapi3 derives their validation and description from the models."""

from datetime import date, time
from typing import Annotated, Any

from flask import Request, request
from flask_openapi3 import APIBlueprint
from pydantic import BaseModel, BeforeValidator, ConfigDict, WithJsonSchema
from pydantic_core import from_json

from accessctl.errors import UserError
from accessctl.panel.guard import access_to
from accessctl.panel.state import Slow

_MAX_FIELD_LENGTH = 500

Day = Annotated[date, BeforeValidator(lambda day: date.fromisoformat(day) if isinstance(day, str) else day)]
TimeOfDay = Annotated[
    time,
    BeforeValidator(lambda at: time.fromisoformat(at) if isinstance(at, str) else at),
    # The format "time" of JSON Schema would need an offset.
    WithJsonSchema({"type": "string", "examples": ["18:00"], "description": "On the site's own clock."}),
]


class Problem(BaseModel):
    """Why a request was refused."""

    error: str


class Body(BaseModel):
    """A JSON object in a request. An unknown field or a wrong type is refused, never ignored or converted."""

    model_config = ConfigDict(strict=True, extra="forbid", use_attribute_docstrings=True)


class JsonRequest(Request):
    def get_json(self, *args: object, **kwargs: object) -> Any:
        """Takes any content type, and says what is wrong. Flask's own would quietly give None."""
        try:
            return from_json(self.get_data(), allow_inf_nan=False)
        except ValueError as error:
            raise UserError(f"The body is not valid JSON: {error}.") from None


def api_blueprint(name: str) -> APIBlueprint:
    refused = dict.fromkeys((400, 401, 403, 404, 411, 413, 503), Problem)
    api = APIBlueprint(name, __name__, url_prefix="/api/v1", abp_responses=refused)  # type: ignore[arg-type]
    api.before_request(_refuse_repeats)
    api.before_request(_refuse_long_fields)
    return api


def media(kind: str) -> dict[str, Any]:
    """The description of an answer that is not one of the models."""
    return {"content": {kind: {}}}


def _refuse_repeats() -> None:
    """Refuse a repeated query parameter. flask-openapi3 would silently use its first value."""
    for name, values in request.args.lists():
        if len(values) > 1:
            raise UserError(f"{name}: give this parameter only once.")


def _refuse_long_fields() -> None:
    """Refuse long form fields. flask-openapi3 tries to parse each as JSON, and fails on some long ones."""
    # `curl -d` sends JSON as a URL-encoded form, so only routes that take files may read one.
    access = access_to(request.endpoint)
    if access and (access.slow is Slow.PHOTO or request.path.endswith("/file")):
        for name, value in request.form.items(multi=True):
            if len(value) > _MAX_FIELD_LENGTH:
                raise UserError(f"{name}: at most {_MAX_FIELD_LENGTH} characters. A file needs a file name.")
