"""Enrolling a folder. The browser sends the files' names for a preview, and then each person's files."""

from dataclasses import asdict

from flask import Blueprint, Response, jsonify, render_template, request
from pydantic import TypeAdapter, ValidationError

from accessctl.actor import Role
from accessctl.panel import actions
from accessctl.panel.guard import MAX_UPLOAD_BYTES, actor, allow
from accessctl.panel.inputs import Input, refuse, uploads
from accessctl.panel.state import Slow, site
from accessctl.site.enrollment.plan import NOT_ASKED_FOR, Batch, plan_files

pages = Blueprint("bulk_photos", __name__, url_prefix="/people/photos")


class Form(Input):
    add_new: bool = False
    name: str = ""
    person_id: str | None = None
    consent: bool = False


@pages.get("")
@allow(Role.ENROLLER)
def show() -> str:
    return render_template("bulk_photos.html", max_bytes=MAX_UPLOAD_BYTES)


@pages.post("/preview")
@allow(Role.ENROLLER, Slow.ROSTER)
def preview() -> Response:
    with uploads()[0].open() as file:
        try:
            paths = TypeAdapter(list[str]).validate_json(file.read())
        except ValidationError as error:
            refuse(error)
    plan = plan_files(site, actor(), paths, Form.of(request.form).add_new)
    has_strangers = any(batch.problem == NOT_ASKED_FOR for batch in plan.batches)
    return jsonify(asdict(plan) | {"summary": plan.summary, "has_strangers": has_strangers})


@pages.post("")
@allow(Role.ENROLLER, Slow.PHOTO)
def send() -> Response:
    """Enroll one person's files. The form names them by id, so they are whom the preview showed."""
    form = Form.of(request.form)
    batch = Batch(form.name, person_id=form.person_id)
    receipts = actions.add_batch(batch, uploads(), actor().name if form.consent else None)
    return jsonify(receipts=[asdict(receipt) for receipt in receipts])
