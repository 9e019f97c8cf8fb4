"""Keeps the site's copies of the published networks: finds which are missing, and fetches them."""

from collections.abc import Sequence
from pathlib import Path

from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.published import NETWORKS, PublishedNetwork
from accessctl.site.site import Site, written_whole

Networks = Sequence[PublishedNetwork]


class FetchError(UserError):
    """Some networks could not be fetched. The message says why, and what to do."""

    def __init__(self, message: str, fetched: Networks = ()) -> None:
        super().__init__(message)
        self.fetched = fetched
        """The others, which were installed all the same."""


def missing(site: Site, networks: Networks = NETWORKS) -> list[PublishedNetwork]:
    """Those of which the site has no copy, or a damaged one."""
    return [network for network in networks if network.read(site.network_folder) is None]


def install(site: Site, network: PublishedNetwork, data: bytes) -> None:
    """A running service sees the whole file or none of it."""
    if not network.is_same_as(data):
        raise UserError(f"That is not the published {network.name} file, so nothing was changed.")
    site.network_folder.mkdir(0o700, exist_ok=True)
    with written_whole(site.network_folder / network.file) as partial:
        partial.write_bytes(data)


def fetch(
    site: Site, folder: Path | None = None, progress: Progress = unwatched, networks: Networks = NETWORKS
) -> list[PublishedNetwork]:
    """Install the missing networks, from ``folder`` or else by download. Returns those installed.

    ``progress`` counts kilobytes. One network's failure does not stop the rest: ``FetchError`` comes last.
    """
    if folder is not None and not folder.is_dir():
        raise UserError(f"There is no folder {folder}. Give the folder that holds the networks' files.")
    wanted = missing(site, networks)
    if not wanted:
        return []
    source = _Mirrors(site) if folder is None else _Folder(folder)
    fetched, absent = [], []
    total, before = sum(network.size for network in wanted), 0
    for network in wanted:

        def report(received: int, size: int, before: int = before) -> None:
            progress((before + received) // 1000, total // 1000)

        report(0, network.size)
        if (data := source.get(network, report)) is None:
            absent.append(network)
        else:
            install(site, network, data)
            fetched.append(network)
            report(network.size, network.size)
        before += network.size
    if absent:
        raise FetchError(source.explain(absent), fetched)
    return fetched


def names(networks: Networks) -> str:
    return ", ".join(network.name for network in networks)


def find_in(folder: Path, network: PublishedNetwork) -> bytes | None:
    """The network's file in the folder or below it, whatever it is called there."""
    for path in folder.rglob("*"):
        if (
            path.is_file()
            and path.stat().st_size == network.size
            and network.is_same_as(data := path.read_bytes())
        ):
            return data
    return None


def _addresses(networks: Networks) -> str:
    return "".join(f"\n  {network.mirrors[0]}/{network.file}" for network in networks)


def _by_hand(networks: Networks) -> str:
    return (
        "download what is listed below on another machine, copy it to a folder on this one, "
        f"and run: accessctl model fetch --from FOLDER{_addresses(networks)}"
    )


class _Folder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        next(folder.iterdir(), None)  # A folder that may not be read must not pass for an empty one.

    def get(self, network: PublishedNetwork, progress: Progress) -> bytes | None:
        return find_in(self._folder, network)

    def explain(self, absent: Networks) -> str:
        return (
            f"{self._folder} has no intact copy of {names(absent)}. "
            f"Download what is listed below into it, and try again.{_addresses(absent)}"
        )


class _Mirrors:
    def __init__(self, site: Site) -> None:
        self._settings = site.settings.networks
        self._faults: dict[str, None] = {}
        """Each sentence once, in the order in which they arose."""
        self._unreachable: set[str] = set()

    def get(self, network: PublishedNetwork, progress: Progress) -> bytes | None:
        from accessctl.site.models.download import DownloadError, UnreachableError, download

        if self._settings.download == "never":
            return None
        own = self._settings.mirror
        faults = []
        for mirror in (own.get_secret_value(),) if own else network.mirrors:
            # The address of the site's own mirror may hold a password.
            server = "the mirror in config.toml" if own else mirror.split("/")[2]
            if server in self._unreachable:
                continue
            try:
                data = download(f"{mirror.rstrip('/')}/{network.file}", network.size, progress)
                if network.is_same_as(data):
                    return data
                faults.append(f"{server} sent a different file")
            except DownloadError as error:
                faults.append(f"{server} {error}")
                if isinstance(error, UnreachableError):
                    self._unreachable.add(server)
        self._faults |= dict.fromkeys(faults)
        return None

    def explain(self, absent: Networks) -> str:
        if self._settings.download == "never":
            return f'config.toml has download = "never". To get {names(absent)}, {_by_hand(absent)}'
        return (
            f"{names(absent)} could not be downloaded: {'; '.join(self._faults)}. "
            "The doors keep working with the model that they have. "
            f"Check the connection and try again, or {_by_hand(absent)}"
        )
