"""The people who may use the panel, their passwords and their sessions."""

import unicodedata
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from accessctl.actor import STAFF, Actor, Role
from accessctl.errors import NotFoundError, UserError
from accessctl.site import audit
from accessctl.site.hashing import hash_secret, verify_secret
from accessctl.site.site import Site
from accessctl.site.staff.tokens import digest_of, new_secret, revoke_made_by
from accessctl.store import admins, facts
from accessctl.store.admins import Admin as Admin
from accessctl.store.names import clean_name, name_key

MIN_PASSWORD_LENGTH, MAX_PASSWORD_LENGTH = 10, 1000
SESSION_LENGTH = timedelta(hours=12)

_COOKIE_KEY = "cookie_key"


def actor_of(admin: Admin) -> Actor:
    return Actor(admin.name, admin.role, admin.id)


def is_set_up(site: Site) -> bool:
    """Whether the site has its first admin."""
    with site.db.read() as connection:
        return bool(admins.everybody(connection))


def everybody(site: Site, actor: Actor) -> list[Admin]:
    actor.require(Role.ADMIN)
    with site.db.read() as connection:
        return admins.everybody(connection)


def named(site: Site, name: str) -> Admin:
    with site.db.read() as connection:
        if admin := admins.named(connection, name):
            return admin
    raise NotFoundError(f"No admin is called {name!r}. To see who is: accessctl admin list")


def set_up(site: Site, name: str, password: str) -> Admin:
    """Add the first admin. The caller has checked the set-up token."""
    name = clean_name(name)
    hashed = _check_and_hash(password, name)
    with site.db.write() as connection:
        if admins.everybody(connection):
            raise UserError("This site is already set up. Sign in instead.")
        admin = admins.add(connection, name, Role.ADMIN, hashed)
        audit.record(connection, actor_of(admin), "set the site up")
    return admin


def add(site: Site, actor: Actor, name: str, role: Role, password: str) -> Admin:
    actor.require(Role.ADMIN)
    name = clean_name(name)
    hashed = _check_and_hash(password, name)
    with site.db.write() as connection:
        if other := admins.named(connection, name):
            raise UserError(f"An admin is already called {other.name}.")
        admin = admins.add(connection, name, _check_staff_role(role), hashed)
        _keep_one_admin(connection)
        audit.record(connection, actor, "added an admin", detail=f"{name}, as {role}")
    return admin


def set_password(site: Site, actor: Actor, admin_id: str, password: str) -> Admin:
    """Set a password, and end all of that person's sessions.

    Anybody may set their own. Only an admin may set somebody else's.
    """
    is_own = actor.admin_id == admin_id
    actor.require(Role.VIEWER if is_own else Role.ADMIN)
    with site.db.read() as connection:
        admin = _existing(connection, admin_id)
    hashed = _check_and_hash(password, admin.name)
    with site.db.write() as connection:
        admins.update(connection, admin_id, password_hash=hashed)
        admins.delete_sessions_of(connection, admin_id)
        action, detail = ("changed their password", "") if is_own else ("reset a password", admin.name)
        audit.record(connection, actor, action, detail=detail)
    return admin


def set_role(site: Site, actor: Actor, admin_id: str, role: Role) -> None:
    """Change a role, and revoke any API token of that person's making which allows more than the new role."""
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        admin = _existing(connection, admin_id)
        admins.update(connection, admin_id, role=_check_staff_role(role))
        _keep_one_admin(connection)
        audit.record(connection, actor, "changed a role", detail=f"{admin.name}, to {role}")
        revoke_made_by(connection, actor, admin_id, beyond=role)


def remove(site: Site, actor: Actor, admin_id: str) -> None:
    """Remove an admin, and revoke the API tokens and pairing codes that they made."""
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        admin = _existing(connection, admin_id)
        admins.delete(connection, admin_id)
        _keep_one_admin(connection)
        audit.record(connection, actor, "removed an admin", detail=admin.name)
        revoke_made_by(connection, actor, admin_id)


def sign_in(site: Site, name: str, password: str, address: str) -> str | None:
    """The secret of a new session, if the password is right. Either outcome is audited."""
    with site.db.read() as connection:
        hashed = admins.password_hash(connection, name)
    is_right = verify_secret(hashed, _normalized(password))
    with site.db.write() as connection:
        admin = admins.named(connection, name)
        # The password may have been changed while it was being checked.
        if not admin or not is_right or admins.password_hash(connection, name) != hashed:
            # An unknown name is not stored, since it is often a password typed in the wrong field.
            whose = f"as {admin.name}" if admin else "with an unknown name"
            audit.record(connection, Actor(address, Role.VIEWER), "failed to sign in", detail=whose)
            return None
        secret = new_secret()
        admins.add_session(connection, admin.id, digest_of(secret), datetime.now(UTC) + SESSION_LENGTH)
        audit.record(connection, actor_of(admin), "signed in", detail=f"from {address}")
    return secret


def signed_in(site: Site, secret: str) -> Admin | None:
    """The admin whose session has this secret, or None if there is no such session."""
    with site.db.read() as connection:
        return admins.of_session(connection, digest_of(secret))


def sign_out(site: Site, secret: str) -> None:
    with site.db.write() as connection:
        if admin := admins.of_session(connection, digest_of(secret)):
            admins.delete_session(connection, digest_of(secret))
            audit.record(connection, actor_of(admin), "signed out")


def account_key(site: Site, name: str) -> str:
    """The key under which attempts to sign in to this account are counted and throttled.

    It is a hash, so it does not reveal the name, and it is the same for every spelling of the name. It
    changes with the password. A reset therefore lifts the throttle, even if a command in another process
    makes it.
    """
    with site.db.read() as connection:
        return digest_of(f"{name_key(name)}:{admins.password_hash(connection, name)}")


def cookie_key(site: Site) -> str:
    """The key that signs the panel's cookies. It is made on first use.

    The key alone cannot sign anybody in, because a cookie must also hold the secret of a session.
    """
    with site.db.write() as connection:
        if not (key := facts.get(connection, _COOKIE_KEY)):
            facts.put(connection, _COOKIE_KEY, key := new_secret())
    return key


def _check_and_hash(password: str, name: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise UserError(
            f"A password needs {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters. "
            "A few words work well."
        )
    if len(set(password)) < 4 or name_key(password) == name_key(name):
        raise UserError("That password is too easy to guess. A few unrelated words work well.")
    return hash_secret(_normalized(password))


def _normalized(password: str) -> str:
    """The password in one Unicode form, since keyboards differ in how they compose accents."""
    return unicodedata.normalize("NFKC", password)


def _check_staff_role(role: Role) -> Role:
    if role not in STAFF:
        raise UserError(f"The roles are: {', '.join(STAFF)}.")
    return role


def _existing(connection: Connection, admin_id: str) -> Admin:
    for admin in admins.everybody(connection):
        if admin.id == admin_id:
            return admin
    raise NotFoundError("There is no such admin.")


def _keep_one_admin(connection: Connection) -> None:
    if not any(admin.role is Role.ADMIN for admin in admins.everybody(connection)):
        raise UserError("Somebody must have the admin role, or nobody could manage this site.")
