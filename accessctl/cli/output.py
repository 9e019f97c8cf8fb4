"""Tables, JSON lines, messages and progress bars. Users' text is never read as markup."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from accessctl.progress import Progress

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
CsvFlag = Annotated[bool, typer.Option("--csv", help="Print CSV that is safe in a spreadsheet.")]
Row = Mapping[str, Any]


def print_json(row: Row) -> None:
    print(json.dumps(row, ensure_ascii=False, default=str), flush=True)


def print_csv(pieces: Iterable[str]) -> None:
    """Written as bytes, so that the CSV's own line endings are kept."""
    sys.stdout.buffer.writelines(piece.encode() for piece in pieces)


def print_table(rows: Iterable[Row], columns: Sequence[str], title: str | None = None) -> None:
    """Plain columns: Rich's tables take seconds over ten thousand rows."""
    from rich.cells import cell_len

    lines = [[column.replace("_", " ").capitalize() for column in columns]]
    lines += [[cell(row[column]) for column in columns] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    heading, *body = (
        "  ".join(
            text + " " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in lines
    )
    if title:
        typer.secho(f"\n{title}", bold=True)
    typer.secho(heading, bold=True)
    typer.echo("\n".join(["─" * (sum(widths) + 2 * len(widths) - 2), *body]))


def print_rows(rows: Iterable[Row], columns: Sequence[str], as_json: bool, title: str | None = None) -> None:
    """Every field as JSON lines, or the chosen columns as a table."""
    if as_json:
        for row in rows:
            print_json(row)
    else:
        print_table(rows, columns, title)


def cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(cell, value)) or "-"
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def say(message: str) -> None:
    """A remark for the person at the terminal, kept off standard output."""
    typer.echo(message, err=True)


def complain(message: str) -> None:
    typer.secho(message, err=True, fg="red")


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """A bar on standard error that shows only in a terminal and goes away when the work ends."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, markup=False)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
