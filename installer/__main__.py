"""The installer's arguments."""

import argparse
import getpass
import os
import signal
import sys
from pathlib import Path

from installer import steps
from installer.host import Host, InstallError, check_this_machine


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="sudo ./ctl")
    commands = parser.add_subparsers(dest="command", required=True)
    install = commands.add_parser(
        "install", description="Install this checkout as a service, or upgrade the service to it."
    )
    install.add_argument(
        "--lan", action="store_true", help="serve a new site's panel on the network, and not only here"
    )
    install.add_argument(
        "--networks-from", type=Path, metavar="DIR", help="take the published networks from this folder"
    )
    install.add_argument(
        "--join", action="store_true", help="make this machine a door host; the join code is asked for"
    )
    rollback = commands.add_parser("rollback", description="Go back to what ran before the last upgrade.")
    rollback.add_argument("--yes", action="store_true", help="do not ask before restoring older data")
    return parser.parse_args()


def confirm(question: str) -> bool:
    if not sys.stdin.isatty():
        raise InstallError(f"{question} To agree, add --yes.")
    return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")


def ask_join_code() -> str:
    """Never an argument, which other users and the shell's history would see."""
    code = (
        getpass.getpass("Paste the join code (it is not shown): ") if sys.stdin.isatty() else sys.stdin.read()
    )
    if not code.strip():
        raise InstallError("No join code was given. Get one at the server with: accessctl hosts add")
    return code


def main() -> None:
    arguments, host = parse(), Host(Path("/"))
    os.umask(0o022)
    # A dropped SSH connection must not leave the doors stopped half-way.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        check_this_machine()
        code = ask_join_code() if arguments.command == "install" and arguments.join else ""
        with host.installing_alone():
            if arguments.command == "install":
                steps.install(host, Path(__file__).parents[1], arguments.lan, arguments.networks_from, code)
            else:
                steps.roll_back(host, lambda question: arguments.yes or confirm(question))
    except (InstallError, OSError) as error:
        sys.exit(str(error))
    except (KeyboardInterrupt, EOFError):
        sys.exit("Interrupted.")


main()
