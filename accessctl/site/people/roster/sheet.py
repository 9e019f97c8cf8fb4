"""Reads a roster's rows, whatever the separator, the headings' spelling and the clutter around them."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import BinaryIO

import webencodings

from accessctl.errors import UserError
from accessctl.site.people.roster.dates import DateOrder, order_shown_by, read_date
from accessctl.store.names import clean_name, name_key

MAX_BYTES = 10_000_000
MAX_ROWS = 100_000

_MAX_TITLE_ROWS = 30
_SPELLINGS = {
    "name": "name fullname membername displayname person member employee employeename",
    "first name": "firstname givenname forename",
    "last name": "lastname surname familyname",
    "groups": "groups group accessgroup accessgroups",
    "valid from": "validfrom from start startdate starts firstday",
    "valid until": "validuntil validto until end enddate ends expires expiry expirydate expiration "
    "expirationdate lastday",
    "suspended": "suspended",
    "active": "active status",
}
_COLUMNS = {word: column for column, words in _SPELLINGS.items() for word in words.split()}
_YES, _NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0"}
_SUSPENDED_BY = {
    "suspended": (_YES | {"suspended"}, _NO),
    "active": (_NO | {"suspended", "inactive"}, _YES | {"active"}),
}

Cells = dict[str, str]


@dataclass(frozen=True, slots=True)
class Row:
    """What a line says. Whatever it leaves empty stays as it is."""

    line: int = field(compare=False)
    name: str = field(compare=False)
    groups: str = ""
    valid_from: date | None = None
    valid_until: date | None = None
    suspended: bool | None = None


@dataclass
class Sheet:
    rows: dict[str, Row] = field(default_factory=dict)
    """By the key of the name."""
    ignored_columns: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def read_sheet(file: BinaryIO, encoding: str = "utf-8", date_order: DateOrder | None = None) -> Sheet:
    headings, lines = _table(_text(file, encoding))
    columns = [_column(heading) for heading in headings]
    for column in filter(None, columns):
        if columns.count(column) > 1:
            raise UserError(f'Two columns could be "{column}". Rename or remove one of them.')
    sheet = Sheet(ignored_columns=[text for text in headings if text and not _column(text)])
    entries = []
    for line, cells in lines:
        if any(cells[len(headings) :]):
            sheet.problems.append(f"Line {line} has more cells than there are headings. Quote its commas.")
        elif cells != headings:
            entries.append((line, dict(zip(columns, cells, strict=False))))
    order = date_order or order_shown_by(
        cells.get(column, "") for _, cells in entries for column in ("valid from", "valid until")
    )
    for line, entry in entries:
        try:
            row = _row(line, entry, order)
            if (earlier := sheet.rows.setdefault(name_key(row.name), row)) != row:
                raise UserError(f"{row.name} is also on line {earlier.line}, with other details.")
        except UserError as problem:
            sheet.problems.append(f"Line {line}: {problem}")
    if not sheet.rows and not sheet.problems:
        raise UserError("The roster has headings, but nobody under them.")
    return sheet


def _text(file: BinaryIO, encoding: str) -> str:
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UserError(f"A roster can be at most {MAX_BYTES // 10**6} MB.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError("This is a workbook. In the spreadsheet, save it as CSV UTF-8.")
    try:
        return webencodings.decode(data, encoding, errors="strict")[0]
    except LookupError:
        raise UserError(f'"{encoding}" is not an encoding. Give one such as windows-1252.') from None
    except UnicodeError:
        raise UserError(
            f"The roster is not {encoding} text. Save it as CSV UTF-8, or choose its encoding: "
            "Excel's plain CSV is windows-1252 in western Europe and the Americas."
        ) from None


def _table(text: str) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The headings are the row, under any separator, that names the most columns."""
    candidates = [
        (sum(map(bool, columns)), len(cells), -line, separator, cells)
        for separator in "|\t,;"
        for line, cells in islice(_lines(text, separator, strict=False), _MAX_TITLE_ROWS)
        if "name" in (columns := set(map(_column, cells))) or {"first name", "last name"} <= columns
    ]
    if not candidates:
        raise UserError('No column is headed "Name", or "First name" and "Last name". Add a row of headings.')
    *_, before, separator, headings = max(candidates)
    lines = [(line, cells) for line, cells in islice(_lines(text, separator), 2 * MAX_ROWS) if line > -before]
    if len(lines) > MAX_ROWS:
        raise UserError(f"A roster can have at most {MAX_ROWS:,} rows.")
    return headings, lines


def _lines(text: str, separator: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Each row that has anything in it, with the line on which it starts."""
    source = io.StringIO(re.sub(r'" +(?=[,;\t|\r\n]|\Z)', '"', text.rstrip("\x1a")), newline="")
    reader, line = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict), 1
    try:
        for cells in reader:
            if any(cells := [" ".join(cell.split()) for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise UserError(f"Line {line} is not CSV ({error}). Look for a stray quotation mark.") from None


def _column(heading: str) -> str:
    return _COLUMNS.get(re.sub(r"\(.*|[\W_]", "", heading[:100].lower()), "")


def _row(line: int, cells: Cells, order: DateOrder | None) -> Row:
    name = clean_name(cells.get("name") or f"{cells.get('first name', '')} {cells.get('last name', '')}")
    if not any(character.isalnum() for character in name):
        raise UserError(f'"{name}" has no letter or digit, so it is hardly a name. Remove the line.')
    first, last = (
        read_date(cells[column], order) if cells.get(column) else None
        for column in ("valid from", "valid until")
    )
    return Row(line, name, cells.get("groups", ""), first, last, _suspended(cells))


def _suspended(cells: Cells) -> bool | None:
    said = []
    for column, (suspended, allowed) in _SUSPENDED_BY.items():
        if word := cells.get(column, "").lower():
            if word not in suspended | allowed:
                raise UserError(f'"{cells[column]}" does not say whether they are {column}. Write yes or no.')
            said.append(word in suspended)
    return any(said) if said else None
