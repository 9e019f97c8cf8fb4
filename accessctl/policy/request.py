"""The request to open a door, which has one form whether it comes from a face, a card or a button."""

from dataclasses import dataclass
from enum import StrEnum

from accessctl.actor import Actor


class Way(StrEnum):
    """How the request was made. Each value is also a kind of log entry.

    EXIT, REMOTE and HOLD_OPEN have rules of their own. Every other way, including any that is added later, is
    a credential. A credential must be verified, and must name a person or a pass whose record allows entry.
    """

    FACE = "visit"
    PIN = "pin"
    CARD = "card"
    PASS = "pass"
    EXIT = "exit"
    REMOTE = "remote"
    HOLD_OPEN = "hold_open"


@dataclass(frozen=True, slots=True)
class AccessRequest:
    """A request to open one door. A credential counts as unverified unless the request says otherwise."""

    door: str
    way: Way
    deadline: float
    """After this monotonic time the request opens nothing, because whoever asked may have left."""
    reason: str
    """What was presented or, for a credential that was not verified, what was wrong with it."""
    person_id: str | None = None
    """Whom the credential names. That alone proves nothing: a photograph of a member names them too."""
    is_verified: bool = False
    actor: Actor | None = None
    """Who gave a remote order."""
    card_id: str | None = None
    """The card that the person tapped, if any. The policy checks that it has not been revoked since."""
    pass_id: str | None = None
    unknown_card: str | None = None
    """The number of a card that is nobody's."""
    id: str | None = None
    """The id for the request's log entry. A caller sets it in order to find that entry afterwards."""
