"""Shows accessctl's own log messages on standard error.

Libraries' messages are not shown, because they quote addresses that may hold passwords.
"""

import logging
from typing import Annotated

import typer


def show_remarks(level: int = logging.INFO) -> None:
    """Show messages of this level and above. A later call can lower the level, but not raise it."""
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
