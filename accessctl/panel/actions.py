"""Actions of several steps that the pages and the API share."""

import base64
from collections.abc import Sequence

from flask import Response, request

from accessctl.panel import hosts
from accessctl.panel.guard import actor
from accessctl.panel.qr import png_of
from accessctl.panel.replies import download
from accessctl.panel.state import panel, service
from accessctl.site.enrollment import enrollment, folders, samples
from accessctl.site.enrollment.enrollment import Receipt
from accessctl.site.enrollment.plan import Batch
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.passes import passes
from accessctl.site.passes.passes import Order, Pass, PassKind
from accessctl.site.people import erasure
from accessctl.site.people.export import as_zip
from accessctl.site.sources import Source


def add_photos(person_id: str, sources: Sequence[Source], assurances: Assurances) -> list[Receipt]:
    return panel.in_turn(
        enrollment.enroll, service.gallery, actor(), person_id, _examined(sources), assurances
    )


def add_batch(batch: Batch, sources: Sequence[Source], consent_taken_by: str | None) -> list[Receipt]:
    files, assurances = _examined([] if batch.problem else sources), Assurances(consent_taken_by)
    return panel.in_turn(folders.enroll_batch, service.gallery, actor(), batch, sources, files, assurances)


def export(person_id: str) -> Response:
    pieces = as_zip(service.site, actor(), person_id)
    return download(pieces, f"person-{person_id[:8]}.zip", "application/zip")


def erase(person_id: str) -> None:
    erasure.erase(service.site, actor(), person_id)
    if gallery := service.loader.loaded:
        gallery.refresh()


def issue_pass(order: Order) -> tuple[Pass, str, str | None]:
    """The pass, its code and, for a QR code, a ``data:`` address of its picture."""
    made, code = passes.issue(service.site, actor(), order)
    if made.kind is PassKind.PIN:
        return made, code, None
    return made, code, f"data:image/png;base64,{base64.b64encode(png_of(code)).decode()}"


def phone_address() -> str | None:
    return hosts.network_url(service.site.settings.panel, request.host)


def invitation_address() -> str:
    """The address for invitation links. A panel that serves only this machine gives its local address."""
    return phone_address() or request.host_url


def _examined(sources: Sequence[Source]) -> list[samples.Examined]:
    """Find the faces in each file. Each file waits for its own turn, so a large upload delays nobody long."""
    gallery = service.gallery
    return [panel.in_turn(samples.examine, gallery, source) for source in sources]
