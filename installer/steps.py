"""Installing, upgrading and rolling back. Whatever can fail is tried before the doors are stopped."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from accessctl.published import NETWORKS
from installer.changes import Changes
from installer.host import UNIT, Host, InstallError, say
from installer.releases import Release, Releases


def install(
    host: Host, checkout: Path, lan: bool = False, networks_from: Path | None = None, join_code: str = ""
) -> None:
    """With a ``join_code``, the machine becomes a door host."""
    if networks_from and (join_code or (host.site / "gallery/host.json").exists()):
        raise InstallError("A door host gets the networks from its server, so give --networks-from there.")
    if networks_from and not networks_from.is_dir():
        raise InstallError(f"There is no folder {networks_from}.")
    releases = Releases(host)
    current, new = releases.named("current"), releases.of(checkout)
    host.add_user_and_site(new.system_files)
    is_new_site = not (host.site / "config.toml").exists()
    if is_new_site:
        host.as_service(new.python, "-m", "accessctl.site.prepare", *(["--lan"] if lan else []))
    else:
        _check_settings(host, new)
        if lan:
            say(f"--lan is for a new site. Set host under [panel] in {host.site / 'config.toml'}.")

    if join_code and not current:
        # Before its first start, so that it never runs as a site of its own.
        say(host.as_service(new.accessctl, "hosts", "join", typed=join_code))
        _select(host, new)
        _start(host)
    elif join_code:
        if current != new:
            _upgrade(host, current, new)
        _join_anew(host, new, join_code)
    elif current == new or is_new_site:
        needs_restart = _select(host, new) or not host.is_running()
        if is_new_site or networks_from:
            _fetch_networks(host, new, networks_from)
        if not needs_restart:
            say("This version is installed and running already.")
            return
        _start(host)
    else:
        _upgrade(host, current, new)
        if networks_from:
            _fetch_networks(host, new, networks_from)
    releases.remove_unnamed()
    say(f"accessctl is running, and starts with the computer.\n\n{host.last_words()}")


def roll_back(host: Host, agrees: Callable[[str], bool]) -> None:
    releases = Releases(host)
    current, previous = releases.named("current"), releases.named("previous")
    if not (current and previous and previous.works()):
        raise InstallError("There is no earlier version to go back to.")
    _check_settings(host, previous)
    backup = Path(previous.backup_note.read_text()) if previous.migrations != current.migrations else None
    if backup and not backup.exists():
        raise InstallError(
            f"The earlier version cannot read today's database, and its own backup {backup} has been "
            "deleted, as automatic backups are after some days. Nothing was changed."
        )
    if backup and not agrees(
        "The earlier version cannot read today's database. People, rules, admins, tokens and the log would "
        "be as they were before the upgrade, and every door would be in lockdown until you have checked "
        "them. Go back?"
    ):
        raise InstallError("Nothing was changed.")
    host.systemctl("stop", UNIT)
    try:
        if backup:
            _go_back(host, current, previous, backup, in_lockdown=True)
        _select(host, previous)
        releases.name("previous", None)
    finally:
        _start(host)
    releases.remove_unnamed()
    say("The earlier version is running." + ("" if backup else " All data is as it was a moment ago."))


def _join_anew(host: Host, release: Release, code: str) -> None:
    host.systemctl("stop", UNIT)
    try:
        say(host.as_service(release.accessctl, "hosts", "join", typed=code))
    finally:
        _start(host)


def _upgrade(host: Host, old: Release | None, new: Release) -> None:
    """``old`` is None for a site that was installed by hand, or brought from another computer."""
    old = old if old and old.works() else None
    say("Stopping the doors for the upgrade.")
    backup, changes = None, Changes(host, old) if old else None
    try:
        if host.has_unit():
            host.systemctl("stop", UNIT)
        backup = _back_up(host, old or new, "before-install")
        say(f"The site is backed up in {backup}.")
        _select(host, new)
        _start(host)
    except BaseException as failure:
        if old and changes:
            say(str(failure) or "Interrupted.")
            raise InstallError(_undo_upgrade(host, old, new, backup, changes)) from None
        if not backup and host.has_unit():
            with suppress(InstallError):
                _start(host)
        raise
    if old:
        old.backup_note.write_text(str(backup))
        say("To go back: sudo ./ctl rollback")
    Releases(host).name("previous", old)


def _undo_upgrade(host: Host, old: Release, new: Release, backup: Path | None, changes: Changes) -> str:
    """Says how the site was left."""
    host.systemctl("stop", UNIT)
    # First, since the old version's commands refuse a newer database. After this, no change can go unnoticed.
    _select(host, old)
    lost = ""
    if backup and new.migrations != old.migrations and not _opens_database(host, old):
        lost = changes.in_words(new)
        try:
            _go_back(host, new, old, backup, in_lockdown=bool(lost))
        except InstallError as error:
            _select(host, new)
            return f"{error}\n\nThe upgrade could not be undone. The doors are stopped, and locked."
    _start(host)
    if not lost:
        return "The upgrade was undone. The earlier version runs."
    return (
        "The upgrade was undone. The earlier version runs, but EVERY DOOR IS IN LOCKDOWN, because it needed "
        f"the backup, which lacks what was done during the upgrade:\n{lost}\n"
        "Do that again, and then run: accessctl door mode normal"
    )


def _opens_database(host: Host, release: Release) -> bool:
    with suppress(InstallError):
        host.as_service(release.accessctl, "log", "--limit", "0")
        return True
    return False


def _go_back(host: Host, later: Release, earlier: Release, backup: Path, in_lockdown: bool) -> None:
    with suppress(InstallError):  # The restore keeps the database's own files in any case.
        say(f"The newer data is in {_back_up(host, later, 'before-rollback')}.")
    say(_restore(host, earlier, backup, in_lockdown))


def _restore(host: Host, release: Release, backup: Path, in_lockdown: bool) -> str:
    """A release will not touch a database that is newer than itself, so that is moved out of the way.

    A site that remembers having had a database knows that withdrawals may be lost, and locks its doors down.
    """
    gallery, aside = host.site / "gallery", _automatic_backup(host, "replaced")
    files = [*gallery.glob("accessctl.db*"), *(() if in_lockdown else gallery.glob("had-a-database"))]
    for path in files:
        host.as_service("mv", path, f"{aside}-{path.name}")
    try:
        return host.as_service(release.accessctl, "restore", "--yes", backup)
    except BaseException:
        for path in files:
            host.as_service("mv", f"{aside}-{path.name}", path)
        raise


def _check_settings(host: Host, release: Release) -> None:
    try:
        host.as_service(release.python, "-m", "accessctl.site.prepare")
    except InstallError as error:
        advice = "That version would not start with these settings, so nothing was changed."
        raise InstallError(f"{error}\n\n{advice}") from None


def _select(host: Host, release: Release) -> bool:
    """Make it the one that the service runs. Says whether that changed anything."""
    releases = Releases(host)
    replaced = releases.named("current")
    files_changed = host.install_files(release.system_files, replaced.system_files if replaced else None)
    if replaced != release:
        releases.name("current", release)
    host.reload()
    host.systemctl("enable", UNIT)
    return files_changed or replaced != release


def _start(host: Host) -> None:
    """Returns once the doors run."""
    try:
        host.systemctl("restart", UNIT)
    except InstallError as error:
        raise InstallError(f"The service did not start.\n{host.last_words() or error}") from None


def _automatic_backup(host: Host, occasion: str) -> Path:
    """Named like the nightly ones, so that it is deleted in time, with any erased person who is in it."""
    folder = host.site / "gallery/backups"
    host.as_service("mkdir", "-p", folder)
    return folder / f"accessctl-auto-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{occasion}"


def _back_up(host: Host, release: Release, occasion: str) -> Path:
    backup = _automatic_backup(host, f"{occasion}.zip")
    host.as_service(release.accessctl, "backup", backup)
    return backup


def _fetch_networks(host: Host, release: Release, folder: Path | None) -> None:
    say("Fetching the published networks.")
    with tempfile.TemporaryDirectory() as scratch:
        # The service's user may not be able to reach the folder itself.
        found = (path for path in (folder.rglob("*") if folder else ()) if path.is_file())
        for number, path in enumerate(found):
            if any(path.stat().st_size == network.size for network in NETWORKS):
                shutil.copyfile(path, Path(scratch, str(number)))
        host.give_to_service(Path(scratch))
        try:
            host.as_service(release.accessctl, "model", "fetch", *(["--from", scratch] if folder else []))
        except InstallError as error:
            say(str(error).replace(scratch, str(folder)))
            say("The rest is installed without them. See The published networks in docs/installing.md.")
