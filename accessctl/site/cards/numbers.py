"""Reads a card's number in the forms in which it is printed, typed and sent, and gives it in one form."""

import re
import unicodedata

from accessctl.errors import UserError

MAX_DIGITS = 80
"""Room for the 200 bits of the longest common format."""

_MAX_LENGTH = 4 * MAX_DIGITS
_SHOWN_DIGITS = 3

_DECIMAL = re.compile(r"([0-9]+)(?:\.0)?")
_HEXADECIMAL = re.compile(r"[0-9a-f]+")
_MARKED_HEXADECIMAL = re.compile(r"0x[0-9a-f]+|[0-9a-f]{2}([-: ])[0-9a-f]{2}(?:\1[0-9a-f]{2}){2,}")
# After a comma there must be five digits, as fobs have them, so that 45,906 is not taken for one.
_FACILITY_AND_CARD = re.compile(r"([0-9]{1,3})(?::|, ?(?=[0-9]{5}))([0-9]{1,5})")
_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+e\+?|e\+)[0-9]+")


def clean_number(text: str, hexadecimal: bool = False) -> str:
    """The number in decimal, with no zeros in front.

    ``hexadecimal`` says how to read a bare run of digits. Without it, one with letters is refused and not
    guessed at, because the next from the same source may happen to have none.
    """
    if len(text) > _MAX_LENGTH:
        raise UserError(f"A card number has at most {MAX_DIGITS} digits.")
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    number = str(_value_of(text.strip().removeprefix("'").lower(), hexadecimal))
    if number == "0":
        raise UserError("Zero is not a card number.")
    if len(number) > MAX_DIGITS:
        raise UserError(f"A card number has at most {MAX_DIGITS} digits.")
    return number


def ending_of(number: str) -> str:
    """Enough to tell one person's cards apart, and never more than half of the number."""
    return "…" + number[len(number) - min(_SHOWN_DIGITS, len(number) // 2) :]


def _value_of(text: str, hexadecimal: bool) -> int:
    if _MARKED_HEXADECIMAL.fullmatch(text) or (hexadecimal and _HEXADECIMAL.fullmatch(text)):
        return int(re.sub("[-: ]", "", text), 16)
    if found := _DECIMAL.fullmatch(text):
        return int(found[1])
    if found := _FACILITY_AND_CARD.fullmatch(text):
        facility, card = map(int, found.groups())
        if facility > 0xFF or card > 0xFFFF:
            raise UserError("In a 26-bit card, the facility code is at most 255 and the number 65535.")
        return facility << 16 | card
    if _ROUNDED.fullmatch(text):
        raise UserError("A spreadsheet has rounded this card number. Format its column as text.")
    if _HEXADECIMAL.fullmatch(text):
        raise UserError("This card number looks hexadecimal. If it is, write it with 0x in front.")
    raise UserError(
        "A card number is written in decimal (0004567890), in hexadecimal (0x45B352 or 00:45:B3:52), "
        "or as a facility code and a number (69:45906)."
    )
