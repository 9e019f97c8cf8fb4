"""The kinds of answer that routes give."""

from collections.abc import Iterable

from flask import Response, jsonify, request, session
from pydantic_core import to_json

from accessctl.errors import NotFoundError
from accessctl.site import portraits


def is_scripted() -> bool:
    """Whether the page's own script is asking. It keeps what was typed, and shows errors in place."""
    return request.headers.get("X-Requested-With") == "fetch"


def go(address: str, message: str = "") -> Response:
    """Send the browser to another page, and show ``message`` there.

    The message travels in a cookie, so it must not name a member.
    """
    if message:
        session["message"] = message
    return jsonify(go=address) if is_scripted() else Response(status=303, headers={"Location": address})


def as_json(value: object, status: int = 200) -> Response:
    return Response(to_json(value), status, mimetype="application/json")


def download(pieces: Iterable[bytes] | Iterable[str], name: str, mimetype: str) -> Response:
    return Response(
        pieces, mimetype=mimetype, headers={"Content-Disposition": f"attachment; filename={name}"}
    )


def picture(portrait: bytes | None) -> Response:
    if not portrait:
        raise NotFoundError("There is no such picture.")
    return Response(portraits.jpeg_of(portrait), mimetype="image/jpeg")
