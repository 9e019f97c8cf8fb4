"""The ``database`` setting.

It is read apart from the other settings, so that a mistake in one of those cannot stop a lockdown.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from accessctl.config.secrets import fetch_secret
from accessctl.errors import UserError

KEY = "database"
EXPECTED = (
    "should be like postgresql://USER:PASSWORD@HOST/NAME, "
    "with any @, /, % or space in the password written as %40, %2F, %25 or %20"
)

# With a stray @ or /, part of the password would be taken for the host, and be shown in messages.
_URL = re.compile(r"postgres(ql)?://([^@/\s\0]*@)?[^@\s\0]*")


def checked_url(text: object) -> str:
    if not (isinstance(text, str) and _URL.fullmatch(text.strip())):
        raise ValueError(EXPECTED)
    return text.strip()


def url_in(config: Mapping[str, Any], config_file: Path) -> str | None:
    """The PostgreSQL server's URL, or None for a site that keeps its records in SQLite."""
    if KEY not in config:
        return None
    try:
        return checked_url(fetch_secret(config[KEY], config_file.parent))
    except ValueError as error:
        raise UserError(f"{config_file}: {KEY}: {error}") from None
