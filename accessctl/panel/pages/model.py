"""The published networks, retraining, and what its self-check found."""

from datetime import datetime

from flask import Blueprint, Response, jsonify, render_template

from accessctl.actor import Role
from accessctl.panel.guard import allow, note
from accessctl.panel.state import service, site
from accessctl.site.enrollment import photos, retraining
from accessctl.site.models import networks
from accessctl.site.people import people
from accessctl.site.upkeep import checklist

_SHOWN = 30

pages = Blueprint("model", __name__, url_prefix="/model")


@pages.get("")
@allow(Role.VIEWER)
def show() -> str:
    state = service.trainer.retraining  # Before the report, so that "finished" never comes with the old one.
    report = retraining.last_report(site)
    few, pairs = (report.few_photos, report.look_alikes) if report else ([], [])
    ids = {*few[:_SHOWN], *(person_id for pair in pairs[:_SHOWN] for person_id in pair[:2])}
    names = {person_id: name for person_id in ids if (name := people.name_of(site, person_id))}
    return render_template(
        "model.html",
        state=state,
        report=report,
        finished=datetime.fromisoformat(report.finished) if report else None,
        doubtful=photos.doubtful_records(site, _SHOWN),
        names=names,
        few_photos=[person_id for person_id in few[:_SHOWN] if person_id in names],
        pairs=[(one, other) for one, other, _ in pairs[:_SHOWN] if one in names and other in names],
        advised=retraining.ADVISED_FACES,
        shown=_SHOWN,
        fetcher=service.fetcher,
        fetching=service.fetcher.state,
        missing=service.fetcher.missing(),
        learned=(gallery := service.loader.loaded) and checklist.has_learned_model(gallery),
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
