import csv
import io
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessctl.actor import COMMAND_LINE
from accessctl.errors import UserError
from accessctl.site.people import people
from accessctl.site.people.roster import merge
from accessctl.site.people.roster.sheet import read_sheet

CLEAN = "Name,Groups,Valid until,Suspended\nZoë Å,Staff,2027-03-31,no\nB B,,2027-02-01,yes\n"


def read(text, saved_as="utf-8", **options):
    return read_sheet(io.BytesIO(text.encode(saved_as)), **options)


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        "Members 2027,,,\n\n" + CLEAN.replace("\nB", "\n,,,\nB") + "\n\n",
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        CLEAN.replace("Name,Groups,Valid until", " FULL NAME ,group,valid_until"),
        CLEAN.replace("2027-03-31", "31/03/2027").replace("2027-02-01", "01/02/2027"),
        CLEAN.replace("2027-03-31", "3/31/27").replace("2027-02-01", "2/1/27 0:00"),
        CLEAN.replace("2027-03-31", '"March 31, 2027"').replace("2027-02-01", "1. 2. 2027"),
        CLEAN.replace("2027-03-31", "46477").replace("2027-02-01", "1-Feb-27"),
        "Surname;First name;Mail;Group;Expires;Active\nÅ;Zoë;z;Staff;2027/03/31;TRUE\nB;B;;;2027-02-01;FALSE",
    ],
)
@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16"])
def test_as_spreadsheets_save_it(text, saved_as):
    sheet = read(text, saved_as)
    assert (sheet.rows, sheet.problems) == (read(CLEAN).rows, [])
    assert [row.valid_until for row in sheet.rows.values()] == [date(2027, 3, 31), date(2027, 2, 1)]


def test_what_is_ambiguous_is_asked_about():
    with pytest.raises(UserError, match="windows-1252"):
        read(CLEAN, "cp1252")
    assert read(CLEAN, "cp1252", encoding="windows-1252").rows == read(CLEAN).rows
    either = "Name,Until\nA,01/02/2027"
    assert "day-first or month-first" in read(either).problems[0]
    assert read(either, date_order="month-first").rows["a"].valid_until == date(2027, 1, 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("C,,March 2027,", "not a date"),
        ("C,,31/02/2027,", "not a date"),
        ("C,,,perhaps", "yes or no"),
        (",Staff,,", "empty"),
        ("-----", "hardly a name"),
        ("b b,,,no", "also on line 3"),
        ("C, D,Staff,2027-01-01,no", "more cells"),
        ('"C,,,\nD,,,', "quotation mark"),
    ],
)
def test_one_bad_line_imports_nothing(site, line, cause):
    with pytest.raises(UserError, match=f"Line 4.*{cause}"):
        merge.apply(site, COMMAND_LINE, read(CLEAN + line))
    assert not people.everybody(site)


def test_importing_adds_and_updates_but_empty_cells_loosen_nothing(site):
    assert merge.preview(site, read(CLEAN)).new_groups == ["Staff"]
    assert not people.everybody(site)
    assert merge.apply(site, COMMAND_LINE, read(CLEAN)).summary == "2 new, 0 changed, 0 unchanged"
    merge.apply(
        site, COMMAND_LINE, read('Name,Groups,Until,Suspended\nb b,,,\nZOË Å,"staff, Night",2028-01-01,')
    )
    kept, changed = people.everybody(site)
    assert (kept.suspended, kept.valid_until, changed.valid_until) == (
        True,
        date(2027, 2, 1),
        date(2028, 1, 1),
    )
    now = merge.preview(site, read("Name\nZoë Å"))
    assert now.groups_of(now.changes[0].record) == ["Night", "Staff"]


@given(
    st.text("ab,;\t\"'|é ", min_size=1).map(lambda text: " ".join(f"x{text}x".split())),
    st.dates(date(1990, 1, 1), date(2090, 1, 1)),
    st.sampled_from(",;\t"),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y-%m-%d 00:00:00"]),
)
def test_whatever_a_csv_writer_writes_is_read_back(name, day, separator, spelling):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("Name", "Valid from"), (name, day.strftime(spelling))])
    (row,) = read(text.getvalue()).rows.values()
    assert (row.name, row.valid_from) == (name, day)
