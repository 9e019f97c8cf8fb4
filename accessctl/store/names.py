"""The rules for names of people and groups: any Unicode text on one line."""

import unicodedata

from accessctl.errors import UserError

MAX_NAME_LENGTH = 200

_AS_TYPED = str.maketrans("‘’ʼ‐‑–", "'''---")
"""Word processors and phones put these in place of what was typed."""


def clean_name(text: str) -> str:
    name = _tidy(text)
    if not any(unicodedata.category(character)[0] in "LNPS" for character in name):
        raise UserError("A name cannot be empty.")
    if len(name) > MAX_NAME_LENGTH:
        raise UserError(f"A name can have at most {MAX_NAME_LENGTH} characters.")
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


def loose_keys(text: str) -> set[str]:
    """Spellings share one of these if they differ only in accents, punctuation or the order of words."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    words = "".join(c if unicodedata.category(c)[0] in "LMNS" else " " for c in plain.casefold()).split()
    return {"".join(words), "".join(sorted(words))} - {""}


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
