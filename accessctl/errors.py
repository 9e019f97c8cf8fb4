"""The one kind of error that is shown to people as it is, without a traceback."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and, where it can, the fix."""


class NotFoundError(UserError):
    """The thing that was asked for by name or id does not exist."""
