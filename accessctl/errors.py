"""The errors that are shown to people as they are, without a traceback."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and, where it can, the fix."""


class NotFoundError(UserError):
    """The thing that was asked for by name or id does not exist."""


class ForbiddenError(UserError):
    """The actor's role does not allow what was asked for."""


class UnavailableError(UserError):
    """A part of accessctl cannot be used just now. The same request may work later."""


class StoreError(UnavailableError):
    """The database cannot be used just now."""
