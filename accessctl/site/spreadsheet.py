"""Writes CSV that a spreadsheet opens with its accents intact, and in which no text becomes a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

_ROWS_A_PIECE = 500
_FORMULA_STARTS = frozenset("=+-@\t\r＝＋－＠")


def as_csv(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """In pieces. The byte-order mark tells Excel that this is UTF-8."""
    text = io.StringIO()
    text.write("\ufeff")
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    for count, row in enumerate(rows, 1):
        writer.writerow(
            [f"'{cell}" if isinstance(cell, str) and cell[:1] in _FORMULA_STARTS else cell for cell in row]
        )
        if count % _ROWS_A_PIECE == 0:
            yield text.getvalue()
            text.seek(0)
            text.truncate()
    yield text.getvalue()
