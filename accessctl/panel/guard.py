"""Checks every request before its route runs. A route without `allow` is refused to everybody."""

import ipaddress
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from flask import Response, abort, current_app, g, request, session
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import ServiceUnavailable, Unauthorized

from accessctl.actor import Actor, Role
from accessctl.panel import hosts
from accessctl.panel.state import Slow, panel, site
from accessctl.site import audit
from accessctl.site.invitations import answers
from accessctl.site.people.roster import table
from accessctl.site.staff import admins, tokens
from accessctl.site.staff.admins import Admin
from accessctl.site.staff.tokens import Token

ANYBODY: Literal["anybody"] = "anybody"
INVITED: Literal["invited"] = "invited"
"""Whoever sends the secret of an invitation that is open."""
MAX_UPLOAD_BYTES = 100_000_000
MAX_FORM_BYTES = 100_000

_AT_A_HOST = ("kiosk", "kiosk_app", "trust")
_MAX_BYTES = {
    Slow.PHOTO: MAX_UPLOAD_BYTES,
    Slow.ROSTER: table.MAX_BYTES + MAX_FORM_BYTES,
    Slow.SELFIE: 5_000_000,
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(self), microphone=(), geolocation=()",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

View = TypeVar("View", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True)
class Access:
    role: Role | Literal["anybody", "invited"]
    slow: Slow | None = None


def allow(role: Role | Literal["anybody", "invited"], slow: Slow | None = None) -> Callable[[View], View]:
    """Marks a route with the role that it needs and, if it is slow, the limit that it counts against."""

    def mark(view: View) -> View:
        view.__dict__["access"] = Access(role, slow)
        return view

    return mark


def access_to(endpoint: str | None) -> Access | None:
    if endpoint == "static":
        return Access(ANYBODY)
    return getattr(current_app.view_functions.get(endpoint or ""), "access", None)


def admit() -> None:
    """Refuse the request unless its sender may use the route. Its body is not read before that is known."""
    _check_address()
    access = access_to(request.endpoint)
    _limit_size(access)
    if request.routing_exception:
        return
    if site.is_host and request.endpoint != "static" and request.blueprint not in _AT_A_HOST:
        abort(404, "This machine is a door host. It serves only /kiosk, and the panel is at its server.")
    if access is None:
        abort(403)
    if access.role == INVITED:
        g.invitation = answers.opened_by(site, invitation_secret())
    elif access.role != ANYBODY:
        g.user = _identify(access.role)
        actor().require(access.role)
    if access.slow:
        if not panel.slots[access.slow].acquire(blocking=False):
            raise ServiceUnavailable(f"Too many {access.slow} at once. Try again shortly.", retry_after=2)
        g.slot = panel.slots[access.slow]
    # Only cookies need a CSRF check. A browser never adds a bearer token or an invitation's secret by itself,
    # so another site cannot make it send one.
    if not is_api() and access.role != INVITED:
        current_app.extensions["csrf"].protect()


def finish(response: Response) -> Response:
    """Add the security headers, and free a slow request's slot once its answer has been sent."""
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"  # Erasure cannot reach a browser's cache.
    if slot := g.pop("slot", None):
        response.call_on_close(slot.release)
    return response


def is_api() -> bool:
    return request.path.startswith("/api/")


def may(role: str) -> bool:
    return "user" in g and g.user.role.includes(Role(role))


def actor() -> Actor:
    """Whoever sent this request, as the use cases know them."""
    if isinstance(g.user, Admin):
        return admins.actor_of(g.user)
    return Actor(f"{g.user.name} ({'API' if is_api() else 'kiosk'})", g.user.role)


def note(action: str, person_id: str | None = None, detail: str = "") -> None:
    """Audit something that has no transaction of its own."""
    audit.note(site, actor(), action, person_id, detail)


def bearer_secret() -> str:
    given = request.authorization
    return (given and given.type == "bearer" and given.token) or ""


def invitation_secret() -> str:
    return request.headers.get("X-Invitation", "")


def kiosk_cookie() -> str:
    return f"{current_app.config['SESSION_COOKIE_NAME']}-kiosk"


def _identify(role: Role) -> Admin | Token:
    if is_api():
        if token := tokens.holder_of(site, bearer_secret()):
            return token
        message = "Send an API token, as: Authorization: Bearer TOKEN"
        raise Unauthorized(message, www_authenticate=WWWAuthenticate("bearer"))
    if role is Role.KIOSK:
        token = tokens.holder_of(site, request.cookies.get(kiosk_cookie(), ""))
        return token if token and token.door in site.settings.doors else abort(401, "Pair this screen first.")
    return admins.signed_in(site, session.get("secret", "")) or abort(401, "Sign in again to go on.")


def _check_address() -> None:
    settings = site.settings.panel
    if settings.proxy:
        peer = ipaddress.ip_address(request.environ["werkzeug.proxy_fix.orig"]["REMOTE_ADDR"])
        if settings.proxy not in (peer, getattr(peer, "ipv4_mapped", None)):
            abort(403, "This panel is served only through its proxy.")
    if not hosts.is_own(settings, request.host):
        abort(400, "The panel does not answer to this name. Add it to names under [panel] in config.toml.")


def _limit_size(access: Access | None) -> None:
    most = _MAX_BYTES.get(access.slow, MAX_FORM_BYTES) if access and access.slow else MAX_FORM_BYTES
    request.max_content_length = most
    if "Transfer-Encoding" in request.headers:
        abort(411, "Send a Content-Length.")
    if (request.content_length or 0) > most:
        abort(413, f"That is more than the {most / 10**6:.3g} MB that can be sent here at once.")
