"""Shows accessctl's own remarks on standard error. Libraries' remarks quote addresses, passwords included."""

import logging
from typing import Annotated

import typer


def show_remarks(level: int = logging.INFO) -> None:
    """A later call can only add detail."""
    logger = logging.getLogger("accessctl")
    logger.setLevel(min(level, logger.level or level))
    logger.handlers = [logging.StreamHandler()]
    logger.propagate = False


def _be_verbose(wanted: bool) -> None:
    if wanted:
        show_remarks(logging.DEBUG)


VerboseFlag = Annotated[
    bool,
    typer.Option("--verbose", "-v", callback=_be_verbose, help="Log why each visit went as it did."),
]
