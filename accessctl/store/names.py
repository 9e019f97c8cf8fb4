"""The rules for names, which are any Unicode text on one line, and for member IDs and email addresses."""

import re
import unicodedata

from accessctl.errors import UserError

MAX_NAME_LENGTH = 200
MAX_MEMBER_ID_LENGTH = 64
MAX_EMAIL_LENGTH = 254

_AS_TYPED = str.maketrans("‘’ʼ‐‑–", "'''---")
"""Word processors and phones put these in place of what was typed."""
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
"""Text that was copied from a web page or a chat brings these along."""
_JOINERS = re.compile("[\u200c\u200d\ufe00-\ufe0f]")
"""These shape Persian, Indic scripts and emoji, so a name keeps them and only its key drops them."""
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
"""Unicode does not take these apart into a letter and an accent."""
_EMAIL = re.compile(r"[^@\s<>,;:\"]+@[^@\s<>,;:\".]+(\.[^@\s<>,;:\".]+)+")


def clean_name(text: str) -> str:
    name = _tidy(text)
    if name[:1].isalnum() and name.isprintable() and len(name) <= MAX_NAME_LENGTH:
        return name  # Nearly every name, and a roster has thousands.
    if not any(unicodedata.category(character)[0] in "LNPS" for character in name):
        raise UserError("A name cannot be empty.")
    if len(name) > MAX_NAME_LENGTH:
        raise UserError(f"A name can have at most {MAX_NAME_LENGTH} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UserError(f"The name {name!r} has control characters, or bytes that are not text.")
    return name


def clean_member_id(text: str | None) -> str | None:
    """None for an empty one."""
    member_id = _tidy(text or "")
    if len(member_id) > MAX_MEMBER_ID_LENGTH:
        raise UserError(f"A member ID can have at most {MAX_MEMBER_ID_LENGTH} characters.")
    if member_id and not (member_id.isprintable() and any(map(str.isalnum, member_id))):
        raise UserError(f"{member_id!r} is not a member ID: it needs a letter or a digit, and only text.")
    return member_id or None


def clean_email(text: str | None) -> str | None:
    """None for an empty one."""
    email = _tidy(text or "")
    if len(email) > MAX_EMAIL_LENGTH:
        raise UserError(f"An email address can have at most {MAX_EMAIL_LENGTH} characters.")
    if email and not (email.isprintable() and _EMAIL.fullmatch(email)):
        raise UserError(f"{email!r} is not one email address, such as ann@example.org.")
    return email or None


def name_key(text: str) -> str:
    """What two spellings of one name share, whatever case, spacing, apostrophes and Unicode form."""
    if text.isascii():
        return " ".join(text.lower().split())
    folded = unicodedata.normalize("NFD", _JOINERS.sub("", text)).casefold().translate(_AS_TYPED)
    return _tidy(folded).encode(errors="replace").decode()


def search_key(text: str) -> str:
    """The name's key without accents, by which names are searched and sorted."""
    return without_accents(name_key(text))


def without_accents(key: str) -> str:
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", key)).casefold()
    return plain if plain.isascii() else unicodedata.normalize("NFC", plain.translate(_PLAIN_LETTERS))


def loose_keys(text: str) -> set[str]:
    """Spellings share one of these if they differ only in accents, punctuation or the order of words."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    words = "".join(c if unicodedata.category(c)[0] in "LMNS" else " " for c in plain.casefold()).split()
    return {"".join(words), "".join(sorted(words))} - {""}


def _tidy(text: str) -> str:
    if text.isascii():
        return " ".join(text.split())
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))
