"""The rules for names of people and groups: any Unicode text on one line."""

import unicodedata

from accessctl.errors import UserError

LONGEST_NAME = 200

_AS_TYPED = str.maketrans("‘’ʼ‐‑–", "'''---")
"""Word processors and phones put these in place of what was typed."""


def clean_name(text: str) -> str:
    name = _tidy(text)
    if not any(unicodedata.category(character)[0] in "LNPS" for character in name):
        raise UserError("A name cannot be empty.")
    if len(name) > LONGEST_NAME:
        raise UserError(f"A name can have at most {LONGEST_NAME} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UserError(f"The name {name!r} has control characters, or bytes that are not text.")
    return name


def name_key(text: str) -> str:
    """What two spellings of one name share, whatever case, spacing, apostrophes and Unicode form."""
    return (
        _tidy(unicodedata.normalize("NFD", text).casefold().translate(_AS_TYPED))
        .encode(errors="replace")
        .decode()
    )


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
