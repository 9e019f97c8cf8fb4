"""Gives the schema's plain column types the meaning on PostgreSQL that they have on SQLite.

Every integer has 64 bits, since a busy site would use up 32 bits of event numbers within months. Text is
compared and sorted by code point, whatever locale the server has.
"""

from typing import Any

from sqlalchemy import BigInteger, Column, Integer, String
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.base import PGTypeCompiler
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

URL = "postgresql+accessctl://"


class _Types(PGTypeCompiler):
    def visit_integer(self, type_: Integer, **options: Any) -> str:
        return "BIGINT"

    def visit_string(self, type_: String, **options: Any) -> str:
        return 'VARCHAR COLLATE "C"' if isinstance(options.get("type_expression"), Column) else "VARCHAR"


class Dialect(PGDialect_psycopg):
    supports_statement_cache = True
    type_compiler_cls = _Types
    colspecs = {**PGDialect_psycopg.colspecs, Integer: BigInteger}  # noqa: RUF012


registry.register("postgresql.accessctl", __name__, "Dialect")
