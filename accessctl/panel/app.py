"""Puts the Flask app together, and turns whatever goes wrong into a page or JSON."""

import logging
from http import HTTPStatus
from importlib.metadata import version

from flask import Flask, Response, jsonify, make_response, render_template, request, url_for
from flask_openapi3 import Info, OpenAPI
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix

from accessctl.errors import ForbiddenError, NotFoundError, UnavailableError, UserError
from accessctl.panel import guard, kiosk, kiosk_app, site_doors, timing, wording
from accessctl.panel.api import alerts as alerts_api
from accessctl.panel.api import bulk_photos as bulk_photos_api
from accessctl.panel.api import cards as cards_api
from accessctl.panel.api import events as events_api
from accessctl.panel.api import hosts as hosts_api
from accessctl.panel.api import invitations as invitations_api
from accessctl.panel.api import monitoring, opening
from accessctl.panel.api import passes as passes_api
from accessctl.panel.api import people as people_api
from accessctl.panel.api import reports as reports_api
from accessctl.panel.api import roster as roster_api
from accessctl.panel.api import rules as rules_api
from accessctl.panel.api.models import JsonRequest, Problem
from accessctl.panel.inputs import refuse
from accessctl.panel.pages import (
    alerts,
    bulk_photos,
    cards,
    dashboard,
    door_setup,
    doors,
    enrollment,
    hosts,
    invitations,
    invitee,
    log,
    model,
    passes,
    people,
    reports,
    roster,
    rules,
    sign_in,
    staff,
    trust,
)
from accessctl.panel.replies import go, is_scripted
from accessctl.panel.state import Panel
from accessctl.site.staff import admins

_PAGES = (
    *(sign_in, dashboard, doors, door_setup, log, reports, alerts, model, staff, kiosk, kiosk_app, trust),
    *(people, roster, rules, cards, passes, enrollment, bulk_photos, invitations, invitee, hosts),
)
_APIS = (
    *(people_api, roster_api, rules_api, cards_api, passes_api, invitations_api, bulk_photos_api),
    *(events_api, reports_api, alerts_api, monitoring, opening, hosts_api),
)

logger = logging.getLogger(__name__)


def create_app(panel: Panel) -> Flask:
    site = panel.service.site
    settings = site.settings.panel
    secure = settings.uses_tls or bool(settings.proxy)
    app = OpenAPI(
        __package__,
        info=Info(title="accessctl", version=version("accessctl")),
        security_schemes={"token": {"type": "http", "scheme": "bearer"}},
        validation_error_status=400,
        validation_error_model=Problem,
        validation_error_callback=refuse,
        doc_ui=False,
    )
    app.request_class = JsonRequest
    app.extensions["panel"] = panel
    app.config.update(
        SECRET_KEY=admins.cookie_key(site),
        # Cookies ignore ports, so two sites on one machine need different names.
        SESSION_COOKIE_NAME=f"{'__Host-' if secure else ''}accessctl-{site.id[:8]}",
        SESSION_COOKIE_SECURE=secure,
        SESSION_COOKIE_SAMESITE="Lax",
        PROVIDE_AUTOMATIC_OPTIONS=False,
        WTF_CSRF_CHECK_DEFAULT=False,
        WTF_CSRF_TIME_LIMIT=None,
    )
    CSRFProtect(app)
    app.before_request(guard.admit)
    app.after_request(guard.finish)
    app.after_request(timing.stamp)
    app.after_request(site_doors.await_hosts)
    app.register_error_handler(Exception, _explain)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(site=site, may=guard.may, is_scripted=is_scripted, words=wording)
    app.jinja_env.globals.update(site_doors.GLOBALS)
    app.jinja_env.filters.update(wording.FILTERS)
    for module in _PAGES:
        app.register_blueprint(module.pages)
    for module in _APIS:
        app.register_api(module.api)
    for template in app.jinja_env.list_templates():
        app.jinja_env.get_template(template)  # Compiling one takes longer than any page may.
    if settings.proxy:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=1, x_proto=1, x_host=1)  # type: ignore[method-assign]
    return app


def _explain(error: Exception) -> Response:
    status, message = _status_and_message(error)
    if status == HTTPStatus.UNAUTHORIZED and not (guard.is_api() or is_scripted()):
        if request.blueprint == "kiosk":
            return go(url_for("kiosk.pairing"))
        wanted = request.full_path.rstrip("?") if request.method == "GET" else "/"
        return go(url_for("sign_in.form", next=None if wanted == "/" else wanted))
    if guard.is_api() or is_scripted():
        response = make_response(jsonify(error=message), status)
    else:
        response = make_response(render_template("error.html", status=status, message=message), status)
    if isinstance(error, HTTPException):
        response.headers.extend(
            (name, value) for name, value in error.get_headers() if name != "Content-Type"
        )
    return response


def _status_and_message(error: Exception) -> tuple[HTTPStatus, str]:
    match error:
        case CSRFError():
            return HTTPStatus.BAD_REQUEST, "This page is out of date. Reload it and try again."
        case HTTPException() if error is request.routing_exception and error.code == HTTPStatus.NOT_FOUND:
            return HTTPStatus.NOT_FOUND, "There is nothing at this address."
        case HTTPException():
            return HTTPStatus(error.code or 500), error.description or ""
        case UnavailableError():
            return HTTPStatus.SERVICE_UNAVAILABLE, str(error)
        case ForbiddenError():
            return HTTPStatus.FORBIDDEN, str(error)
        case NotFoundError():
            return HTTPStatus.NOT_FOUND, str(error)
        case UserError():
            return HTTPStatus.BAD_REQUEST, str(error)
    # The route's name and not its address, which may hold a name that was searched for.
    logger.error("The panel's %s failed", request.endpoint, exc_info=error)
    return (
        HTTPStatus.INTERNAL_SERVER_ERROR,
        "Something went wrong here. The service's own log has the details.",
    )
