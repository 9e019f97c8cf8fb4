"""Fetches a secret that config.toml keeps in a file or an environment variable."""

import os
from pathlib import Path


class MissingSecretError(ValueError):
    """A secret's file or variable is not there for this process."""


def fetch_secret(value: object, folder: Path) -> object:
    """The secret that ``{ file = ... }`` or ``{ env = ... }`` points to.

    Any other value is returned as it is. A relative path starts at ``folder``.
    """
    match value:
        case {"file": str(name), **others} if not others:
            path = folder / Path(os.path.expandvars(name)).expanduser()
            try:
                return path.read_text("utf-8-sig").rstrip("\r\n")
            except (OSError, UnicodeError):
                raise MissingSecretError(f"cannot read {path} as text") from None
        case {"env": str(name), **others} if not others:
            if name not in os.environ:
                raise MissingSecretError(f"the environment variable {name} is not set")
            return os.environ[name]
        case dict():
            raise ValueError('write { file = "path" } or { env = "NAME" }')
    return value
