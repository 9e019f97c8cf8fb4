"""Keeps a host's copy in step with the server: the records, the erasures, the model and the templates."""

from typing import Any

from accessctl.config.terms import Terms
from accessctl.errors import UnavailableError
from accessctl.site.hosts import lease
from accessctl.site.hosts.joining import ERASURES, PLACE
from accessctl.site.hosts.terms import ModelMirror
from accessctl.site.site import Site
from accessctl.store import facts
from accessctl.store.hosts import copy
from accessctl.store.hosts.client import Client

_TEMPLATES_A_BATCH = 250
"""Few, because doors wait while a batch is written."""
_WHOLE_TABLES = [one.table.name for one in copy.COPIED if not one.subject]


class Copier:
    """For one connection. Each step is one transaction, so a host that is killed goes on where it was."""

    def __init__(self, site: Site, client: Client) -> None:
        self._site, self._client = site, client
        with site.db.read() as connection:
            self.place = facts.get(connection, PLACE) or ""
            """Tells the server which revision the copy has."""
            self.erasures = facts.get(connection, ERASURES) or ""
            """Tells the server which erasures have been carried out here."""
            self.wanted_templates = copy.count_wanted(connection)
        self._whole_tables: dict[str, Any] = {}
        self._terms: dict[str, Any] = {}
        self._mirror: ModelMirror | None = None

    @property
    def has_model(self) -> bool:
        return self._mirror is not None and self._mirror.is_done

    def copy_records(self) -> None:
        """All changes are stored at once, so a door never sees a state that the server did not have."""
        changes = self._client.changes(self.place)
        self._follow_terms(changes["terms"])
        if changes["place"] != self.place:
            self._store(changes)
        if changes["erasures"] != self.erasures:
            self._erase(changes["erasures"])

    def fetch_some(self) -> bool:
        """A piece of the model or else some templates, if any are missing. True if that got anywhere."""
        if self._mirror and not self._mirror.is_done:
            self._mirror.step(self._client)
            return True
        if not self.wanted_templates:
            return False
        with self._site.db.read() as connection:
            owners = copy.wanted_faces(connection, _TEMPLATES_A_BATCH)
        # Any that the server no longer gives are about to be taken off the list by a change.
        if fetched := self._client.templates(list(owners), version := self._terms["template_version"]):
            with self._site.db.write() as connection:
                copy.store_templates(connection, version, fetched, owners)
            self.wanted_templates -= len(fetched)
        return bool(fetched)

    def _store(self, changes: dict[str, Any]) -> None:
        rows, subjects = changes["rows"], changes["subjects"]
        whole = {name: rows.pop(name) for name in _WHOLE_TABLES}
        wanted = (whole if whole != self._whole_tables else {}) | (rows if subjects != [] else {})
        with self._site.db.read() as connection:
            differences = copy.compare(connection, wanted, subjects)
        with self._site.db.write() as connection:
            has_deleted = copy.apply(connection, differences)
            if "doors" in wanted:
                facts.put(connection, lease.DOORS, " ".join(door["id"] for door in whole["doors"] or ()))
            facts.put(connection, PLACE, changes["place"])
            count = copy.count_wanted(connection)
        self.place, self._whole_tables, self.wanted_templates = changes["place"], whole, count
        if has_deleted:
            self._clear_traces()

    def _erase(self, erasures: str) -> None:
        with self._site.db.read() as connection:
            bare = copy.bare_ids(connection)
        erased = self._client.erased(bare) if bare else []
        with self._site.db.write() as connection:
            copy.erase(connection, erased)
            facts.put(connection, ERASURES, erasures)
        self.erasures = erasures
        self._clear_traces()

    def _clear_traces(self) -> None:
        """If a reader is in the way, the hourly clean-up does it."""
        self._site.db.clear_traces(timeout=0.2)

    def _follow_terms(self, given: dict[str, Any] | None) -> None:
        if given is None:
            raise UnavailableError(
                "The server's service has not run since its first host was added. Start it."
            )
        if given == self._terms:
            return
        terms = Terms.model_validate(given)
        if terms != self._site.terms:
            self._site.follow(terms)
        self._terms, self._mirror = given, ModelMirror(self._site, terms)
