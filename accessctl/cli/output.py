"""Tables, JSON lines, messages and progress bars. Users' text is never read as markup."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from accessctl.progress import Progress

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Row = Mapping[str, Any]


def print_json(row: Row) -> None:
    print(json.dumps(row, ensure_ascii=False, default=str), flush=True)


def print_table(rows: Iterable[Row], columns: Sequence[str], title: str | None = None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(column.replace("_", " ").capitalize(), overflow="fold")
    for row in rows:
        table.add_row(*(cell(row[column]) for column in columns))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 400  # A pipe has no width to fold lines at.
    console.print(table)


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
