"""The selfies that await an admin. Until one approves, they are not faces, and no door knows of them."""

from collections.abc import Sequence

from sqlalchemy import Connection

from accessctl.actor import Actor, Role
from accessctl.errors import UserError
from accessctl.site import audit
from accessctl.site.enrollment import enrollment
from accessctl.site.enrollment.enrollment import Receipt
from accessctl.site.enrollment.samples import examine_portraits
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.invitations.links import in_state
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people.erasure import note_erased
from accessctl.site.site import Site
from accessctl.store import invitations, people
from accessctl.store.invitations import State

CONSENT_TAKEN_BY = "themselves, by invitation"


class DoubtError(UserError):
    """Nothing was approved, because a selfie may show somebody else. An admin can vouch for it."""

    def __init__(self, doubted: Sequence[Receipt]) -> None:
        super().__init__(f"Not approved. {'; '.join(f'{one.file}: {one.reason}' for one in doubted)}.")
        self.doubted = doubted
        self.is_look_alike = any(one.resembles for one in doubted)
        self.is_unlike_others = any(one.unlike_others for one in doubted)


def selfies(site: Site, actor: Actor, invitation_id: str) -> list[bytes]:
    """As portraits."""
    actor.require(Role.ADMIN)
    with site.db.read() as connection:
        return invitations.portraits(connection, in_state(connection, invitation_id, State.WAITING).id)


def approve(
    gallery: LiveGallery,
    actor: Actor,
    invitation_id: str,
    look_alike: bool = False,
    same_person: bool = False,
) -> list[Receipt]:
    """Enroll the selfies, with the checks of any enrollment. A doubt about one stops them all."""
    actor.require(Role.ADMIN)
    with gallery.site.db.read() as connection:
        invitation = in_state(connection, invitation_id, State.WAITING)
        portraits = invitations.portraits(connection, invitation_id)
    files = [examine_portraits(gallery, f"Selfie {number}", [one]) for number, one in enumerate(portraits, 1)]

    def close(connection: Connection, receipts: Sequence[Receipt]) -> None:
        in_state(connection, invitation_id, State.WAITING)
        _check(receipts)
        invitations.close(connection, invitation_id, State.APPROVED)
        people.update(connection, invitation.person_id, consent_at=invitation.answered_at)
        audit.record(connection, actor, "approved their selfies", invitation.person_id)

    assurances = Assurances(CONSENT_TAKEN_BY, look_alike, same_person)
    receipts = enrollment.enroll(gallery, actor, invitation.person_id, files, assurances, before_commit=close)
    _check(receipts)
    return receipts


def reject(site: Site, actor: Actor, invitation_id: str) -> None:
    """The selfies are deleted, and no restore brings them back."""
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        invitation = in_state(connection, invitation_id, State.WAITING)
        note_erased(site, [invitation_id])
        invitations.close(connection, invitation_id, State.REJECTED)
        audit.record(connection, actor, "rejected their selfies", invitation.person_id)
    site.db.clear_traces(timeout=1)


def _check(receipts: Sequence[Receipt]) -> None:
    if doubted := [receipt for receipt in receipts if receipt.resembles or receipt.unlike_others]:
        raise DoubtError(doubted)
    if not any(receipt.accepted for receipt in receipts):
        raise UserError(f"Not approved: {receipts[0].reason}.")
