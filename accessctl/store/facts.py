"""Single values about the site, such as its id."""

from sqlalchemy import Connection, select

from accessctl.store.schema import facts


def get(connection: Connection, name: str) -> str | None:
    return connection.scalar(select(facts.c.value).where(facts.c.name == name))


def put(connection: Connection, name: str, value: str) -> None:
    if not connection.execute(facts.update().where(facts.c.name == name).values(value=value)).rowcount:
        connection.execute(facts.insert().values(name=name, value=value))


def delete(connection: Connection, name: str) -> None:
    connection.execute(facts.delete().where(facts.c.name == name))


def starting(connection: Connection, prefix: str) -> dict[str, str]:
    return {
        row.name: row.value
        for row in connection.execute(select(facts).where(facts.c.name.startswith(prefix)))
    }
