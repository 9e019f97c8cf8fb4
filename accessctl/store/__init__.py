"""The database: its schema, migrations and queries. Query functions take a connection."""
