"""``enroll``, ``identify`` and ``replay``: the commands that read photos and clips."""

import time
from collections.abc import Collection, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from accessctl.actor import COMMAND_LINE
from accessctl.cli.context import open_gallery
from accessctl.cli.output import JsonFlag, complain, print_json, print_rows, print_table, progress_bar, say
from accessctl.cli.remarks import VerboseFlag
from accessctl.errors import UserError

if TYPE_CHECKING:
    from accessctl.site.enrollment.enrollment import Receipt
    from accessctl.site.site import Site


def enroll(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="A new person, or one to add faces to.")] = None,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Photos, clips or folders.", readable=False)
    ] = None,
    from_folder: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Enroll many: one subfolder a person.")
    ] = None,
    consent_taken_by: Annotated[
        str | None, typer.Option(help="Record their consent, and who took it.")
    ] = None,
    look_alike: Annotated[
        bool,
        typer.Option("--look-alike", help="Accept a face that matches somebody else's, as a twin's does."),
    ] = False,
    same_person: Annotated[
        bool,
        typer.Option("--same-person", help="Accept a face that is unlike the person's other photos."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Enroll people from photos or clips."""
    from accessctl.site.enrollment import folders
    from accessctl.site.enrollment.screening import Assurances
    from accessctl.site.sources import is_clutter, sources_in

    if from_folder and name is None:
        batches = folders.people_in(from_folder)
        if loose := [path for path in from_folder.iterdir() if path.is_file() and not is_clutter(path.name)]:
            say(
                f"Passed over, as in nobody's subfolder: {loose[0]}"
                + f" and {len(loose) - 1} more" * (len(loose) > 1)
            )
    elif name is not None and files and not from_folder:
        batches = [(name, sources_in(files))]
    else:
        raise UserError(
            "Give a name and files (enroll NAME FILE...), or a folder (enroll --from-folder DIR)."
        )
    gallery = open_gallery(context)
    assurances, receipts = Assurances(consent_taken_by, look_alike, same_person), []
    with progress_bar("Enrolling") as progress:
        for receipt in folders.enroll_many(gallery, COMMAND_LINE, batches, progress, assurances):
            receipts.append(receipt)
            if as_json:
                print_json(asdict(receipt))
    _summarize(gallery.site, receipts)
    raise typer.Exit(not all(receipt.accepted for receipt in receipts))


def _summarize(site: "Site", receipts: Sequence["Receipt"]) -> None:
    from accessctl.site.people import people

    refused = [receipt for receipt in receipts if not receipt.accepted]
    for receipt in refused:
        complain(f"{receipt.file}: {receipt.reason}")
    if any(receipt.resembles for receipt in refused):
        say("If these really are different people, enroll those files again with --look-alike.")
    if any(receipt.unlike_others for receipt in refused):
        say("Look at those files. If they do show the person named, enroll them again with --same-person.")
    enrolled = {receipt.name for receipt in receipts if receipt.accepted}
    added = sum(receipt.faces_added for receipt in receipts)
    whose = f", for {_one_or_count(enrolled)}" if enrolled else ""
    say(f"Faces added: {added}{whose}. Files refused: {len(refused)} of {len(receipts)}.")
    if unasked := enrolled & {person.name for person in people.everybody(site) if not person.consent_at}:
        say(
            f"No consent to face recognition is on record for {_one_or_count(unasked)}. Once they agree, "
            "enroll with --consent-taken-by WHO, or run: accessctl people consent NAME --taken-by WHO"
        )


def _one_or_count(names: Collection[str]) -> str:
    return next(iter(names)) if len(names) == 1 else f"{len(names)} people"


def identify(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="Photos, or folders of them.", readable=False)],
    as_json: JsonFlag = False,
) -> None:
    """Say who is in each photo, without liveness or schedules."""
    from accessctl.site.models import identification
    from accessctl.site.sources import in_parallel, sources_in

    sources = sources_in(paths)
    if not sources:
        raise UserError("There are no files in that folder.")
    gallery = open_gallery(context, with_fallback=True)
    results = []
    with progress_bar("Identifying") as progress:
        for result in in_parallel(lambda source: identification.identify(gallery, source), sources):
            results.append(result)
            progress(len(results), len(sources))
            if as_json:
                print_json(asdict(result))
    if not as_json:
        print_table(map(asdict, results), ("file", "person", "reason", "candidate", "score", "cover"))
    raise typer.Exit(not all(result.readable for result in results))


def replay(
    context: typer.Context,
    clips: Annotated[list[Path], typer.Argument(help="Clips, or folders of them.", readable=False)],
    door: Annotated[
        str | None, typer.Option(help="Whose settings and rules to use. By default the first.")
    ] = None,
    as_json: JsonFlag = False,
    verbose: VerboseFlag = False,
) -> None:
    """Run clips through a door. Moves no lock and writes no log."""
    from accessctl.service.replay import Replay
    from accessctl.site.sources import sources_in

    player = Replay(open_gallery(context, with_fallback=True), door)
    if player.caveat:
        say(player.caveat)
    visits, failed, started = [], False, time.process_time()
    for source in sources_in(clips):
        try:
            with progress_bar(source.label) as progress:
                found = player.visits_in(source, progress)
        except UserError as problem:
            failed = True
            complain(f"{source.label}: {problem}")
            continue
        visits += found
        if not found:
            say(f"{source.label}: nobody came close enough, for long enough, to be decided on")
    columns = ("file", "at", "granted", "person", "reason", "cover", "seconds", "score", "threshold")
    print_rows(map(asdict, visits), columns, as_json)
    for visit in () if as_json else visits:
        if visit.advice:
            print(f"\n{visit.file}, at {visit.at:.1f} s: {visit.advice}")
            for label, detail in (("Nearest member", visit.nearest), ("Liveness", visit.liveness)):
                if detail:
                    print(f"  {label}: {detail}")
    if player.frames:
        rate = player.frames / (time.process_time() - started)
        say(f"{player.frames} frames at {rate:.0f} a second of one core's time, decoding included.")
    raise typer.Exit(failed)
