"""Prints what DuckDB's PostgreSQL scanner finds."""

import importlib.resources
import pathlib

import duckdb

folder = pathlib.Path(str(importlib.resources.files("duckdb_extension_postgres_scanner")))
connection = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
connection.load_extension(str(next(folder.rglob("*.duckdb_extension"))))
connection.execute("ATTACH '' AS remote (TYPE postgres, READ_ONLY, ISOLATION_LEVEL 'READ COMMITTED')")
for query in (
    "SELECT schema, name, column_names, column_types FROM (SHOW ALL TABLES) ORDER BY ALL",
    "SELECT * EXCLUDE (shipped) FROM remote.fs.orders WHERE id < 3 ORDER BY id",
    "SELECT name, sum(amount) FROM remote.fs.orders JOIN remote.shop.customers c ON c.id = customer "
    "GROUP BY 1 ORDER BY 1",
    "SELECT count(*) FROM remote.fs.paid_orders",
):
    print(*connection.execute(query).fetchall(), sep="\n")
