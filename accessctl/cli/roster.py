"""``people import`` and ``people export``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from accessctl.actor import COMMAND_LINE
from accessctl.cli.context import open_site
from accessctl.cli.output import JsonFlag, complain, print_rows, say
from accessctl.errors import UserError


def import_roster(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="CSV: Name, and any of Groups, Valid from, Valid until.")],
    preview: Annotated[bool, typer.Option("--preview", help="Show what would change, and stop.")] = False,
    encoding: Annotated[str, typer.Option(help="Such as windows-1252.")] = "utf-8",
    date_order: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="For dates such as 01/02/2027.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Add and update people from a spreadsheet's CSV."""
    from accessctl.site.people.roster import merge
    from accessctl.site.people.roster.sheet import read_sheet

    site = open_site(context)
    with file.open("rb") as stream:
        sheet = read_sheet(stream, encoding, date_order)
    result = merge.preview(site, sheet) if preview else merge.apply(site, COMMAND_LINE, sheet)
    columns = ("valid_from", "valid_until", "suspended")
    rows = (
        {"name": change.record.name, "action": change.action}
        | {"groups": ", ".join(result.groups_of(change.record))}
        | {column: getattr(change.record, column) for column in columns}
        for change in result.changes
    )
    if preview or as_json:
        print_rows(rows, ("name", "action", "groups", *columns), as_json)
    if sheet.ignored_columns:
        say(f"Columns left out: {', '.join(sheet.ignored_columns)}.")
    if result.new_groups:
        say(f"New groups, which open nothing until they have a rule: {', '.join(result.new_groups)}.")
    for problem in result.problems:
        complain(problem)
    say(f"{'Would import' if preview else 'Imported'}: {result.summary}.")
    raise typer.Exit(bool(result.problems))


def export_person(
    context: typer.Context, name: str, file: Annotated[Path, typer.Argument(help="The ZIP file to make.")]
) -> None:
    """Write all that is held about somebody into a ZIP file."""
    from accessctl.site.people import export, people
    from accessctl.site.site import written_whole

    site = open_site(context)
    person = people.named(site, name)
    if file.exists():
        raise UserError(f"{file} exists, so it is left alone. Choose another name.")
    if not file.parent.is_dir():
        raise UserError(f"There is no folder {file.parent}.")
    with written_whole(file) as partial, partial.open("wb") as stream:
        stream.writelines(export.as_zip(site, COMMAND_LINE, person.id))
    say(f"Wrote {file}.")
