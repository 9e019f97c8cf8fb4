"""``report``: attendance, busy hours, refusals and who can get in."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from accessctl.actor import COMMAND_LINE
from accessctl.cli.context import open_site
from accessctl.cli.output import CsvFlag, JsonFlag, print_csv, print_rows, say
from accessctl.errors import UserError


def report(
    context: typer.Context,
    name: Literal["attendance", "visitors", "hours", "absent", "refused", "access"],
    since: Annotated[
        str | None, typer.Option(help="The first day: 2027-01-31, yesterday or 90d. By default, of 30 days.")
    ] = None,
    until: Annotated[str | None, typer.Option(help="The last day. By default today.")] = None,
    door: Annotated[str | None, typer.Option(help="For hours and access: only this door.")] = None,
    per: Annotated[Literal["day", "week", "month"] | None, typer.Option(help="For visitors.")] = None,
    days: Annotated[int, typer.Option(help="For absent: how long they have stayed away.")] = 90,
    at_least: Annotated[int, typer.Option(help="For refused: how many refusals count as often.")] = 3,
    plot: Annotated[Path | None, typer.Option(help="Also draw the plot, as PNG, SVG or PDF.")] = None,
    as_csv: CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a report.

    attendance: days present for each member. visitors: how many different people came. hours: the busiest
    hours of the week. absent: members not seen for 90 days. refused: members who are often refused.
    access: who can open which door when.
    """
    from accessctl.site.reports import catalogue
    from accessctl.site.reports.report import Question

    if as_csv and as_json:
        raise UserError("Give --csv or --json, not both.")
    ask = catalogue.export if as_csv else catalogue.answer
    answer = ask(open_site(context), COMMAND_LINE, name, Question(since, until, door, per, days, at_least))
    if plot:
        from accessctl.site.reports.picture import save_plot

        save_plot(answer, plot)
    if as_csv:
        print_csv(answer.as_csv())
    elif answer.rows:
        print_rows(answer.as_dicts(), [column for column in answer.columns if column != "person_id"], as_json)
    for remark in (answer.summary, *answer.caveats):
        say(remark)
