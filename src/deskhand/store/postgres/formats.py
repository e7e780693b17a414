"""Making a desk's schema, and bringing an older format up to date."""

from typing import TYPE_CHECKING

from deskhand.core.errors import DeskhandError
from deskhand.store.migrations import scripts_after
from deskhand.store.postgres.connection import RECEIPTS, Borrowed
from deskhand.store.postgres.dialect import FUNCTIONS, translated
from deskhand.store.postgres.holds import HOLDS
from deskhand.store.postgres.index import PASSAGES

if TYPE_CHECKING:
    from deskhand.store.postgres.database import Schema

_STALE = "FROM receipts WHERE at < now() - interval '1 day'"


def migrate(connection: Borrowed, schema: "Schema") -> None:
    """All or nothing. Of several first starts, one does it and the others find it done."""
    if _is_current(connection, schema) and not connection.send(f"SELECT 1 {_STALE} LIMIT 1").fetchone():
        return
    with connection.transaction(durable=True, repeatable=True):
        if not _is_current(connection, schema):
            _upgrade(connection, schema)
        connection.send(f"DELETE {_STALE}")


def _is_current(connection: Borrowed, schema: "Schema") -> bool:
    return not scripts_after(_version(connection, schema), schema.name)


def _version(connection: Borrowed, schema: "Schema") -> int:
    if not (tables := _tables(connection, schema)):
        return 0
    if not {"format", "receipts", "heads"} <= set(tables):
        raise DeskhandError(
            f"{schema.name} holds another program's tables, and was left as it is. Name another database."
        )
    return int(connection.send(f"SELECT deskhand FROM {schema.quoted}.format").fetchone()[0])


def _tables(connection: Borrowed, schema: "Schema") -> list[str]:
    query = "SELECT tablename FROM pg_tables WHERE schemaname = $1"
    return [name for (name,) in connection.send(query, (schema.schema,))]


def _upgrade(connection: Borrowed, schema: "Schema") -> None:
    if version := _version(connection, schema):
        _back_up(connection, schema, version)
    else:
        _create(connection, schema)
    for script in scripts_after(version, schema.name):
        connection.send(f"{translated(script)}; UPDATE format SET deskhand = deskhand + 1")


def _create(connection: Borrowed, schema: "Schema") -> None:
    # One that an administrator has made needs no right to make schemas.
    if not connection.send("SELECT 1 FROM pg_namespace WHERE nspname = $1", (schema.schema,)).fetchone():
        connection.send(f"CREATE SCHEMA {schema.quoted}")
    # By its full name, so that lacking the right to use the schema is not taken for its absence.
    connection.send(f"CREATE TABLE {schema.quoted}.format AS SELECT 0 AS deskhand; {FUNCTIONS}")
    connection.send(translated(";".join((RECEIPTS, HOLDS, PASSAGES))))


def _back_up(connection: Borrowed, schema: "Schema", version: int) -> None:
    backup = f'"{schema.schema}.format-{version}"'
    connection.send(f"DROP SCHEMA IF EXISTS {backup} CASCADE; CREATE SCHEMA {backup}")
    for table in connection.tables():
        connection.send(f"CREATE TABLE {backup}.{table} AS TABLE {table}")
