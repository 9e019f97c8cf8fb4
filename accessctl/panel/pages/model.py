"""The published networks, retraining, and what its self-check found."""

from datetime import datetime

from flask import Blueprint, Response, jsonify, render_template

from accessctl.panel.guard import allow, note
from accessctl.panel.state import service, site
from accessctl.site import networks
from accessctl.site.enrollment import retraining
from accessctl.site.upkeep import checklist
from accessctl.store import people
from accessctl.store.admins import Role

_SHOWN = 30

pages = Blueprint("model", __name__, url_prefix="/model")


@pages.get("")
@allow(Role.VIEWER)
def show() -> str:
    state = service.trainer.retraining  # Before the report, so that "finished" never comes with the old one.
    report = retraining.last_report(site)
    weak = list(report.weak.items())[:_SHOWN] if report else []
    pairs = report.look_alikes[:_SHOWN] if report else []
    with site.db.read() as connection:
        ids = {person_id for person_id, _ in weak} | {person_id for pair in pairs for person_id in pair[:2]}
        known = {person_id: people.get(connection, person_id) for person_id in ids}
    return render_template(
        "model.html",
        state=state,
        report=report,
        finished=datetime.fromisoformat(report.finished) if report else None,
        weak=[(known[person_id], why) for person_id, why in weak if known[person_id]],
        pairs=[(known[one], known[other]) for one, other, _ in pairs if known[one] and known[other]],
        shown=_SHOWN,
        fetcher=service.fetcher,
        fetching=service.fetcher.state,
        missing=service.fetcher.missing(),
        learned=checklist.has_learned_model(service.gallery),
    )


@pages.post("/fetch")
@allow(Role.ADMIN)
def fetch() -> Response:
    if not (missing := service.fetcher.missing()):
        return jsonify(say="All the networks are here already.")
    note("started fetching networks", detail=networks.names(missing))
    service.fetcher.request()
    return jsonify(say="The download has begun. The doors keep working meanwhile.")


@pages.post("/retrain")
@allow(Role.ENROLLER)
def retrain() -> Response:
    service.trainer.request_retraining()
    note("started retraining")
    return jsonify(say="Retraining has begun. The doors keep working meanwhile.")
