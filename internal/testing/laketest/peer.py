"""Runs Python statements against deltalake and pyiceberg, one for each line of input, and answers each with a line."""

import datetime
import decimal
import sys
import traceback
from pathlib import Path
from typing import Any

import deltalake
import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg import transforms, types
from pyiceberg.catalog import load_catalog
from pyiceberg.table import DataScan, StaticTable, Table

Rows = list[dict[str, Any]]


class Delta:
    """A Delta table whose rows have the key id."""

    def __init__(self, path: str) -> None:
        self.path = path

    def load(self, version: int | None = None) -> deltalake.DeltaTable:
        return deltalake.DeltaTable(self.path, version=version)

    def rows(self, version: int | None = None) -> pa.Table:
        return self.load(version).to_pyarrow_table()

    def query(self, sql: str) -> pa.Table:
        """Reads the table as t through DataFusion, which prunes files in its own way."""
        return pa.table(deltalake.QueryBuilder().register("t", self.load()).execute(sql).read_all())

    def typed(self, rows: Rows) -> pa.Table:
        return pa.Table.from_pylist(rows, pa.schema(self.load().schema().to_arrow()))

    def create(self, schema: pa.Schema, partition_by: str) -> None:
        deltalake.write_deltalake(self.path, schema.empty_table(), partition_by=[partition_by])

    def append(self, rows: Rows) -> None:
        deltalake.write_deltalake(self.path, self.typed(rows), mode="append")

    def upsert(self, rows: Rows) -> None:
        merge = self.load().merge(self.typed(rows), "t.id = s.id", source_alias="s", target_alias="t")
        merge.when_matched_update_all().when_not_matched_insert_all().execute()

    def delete(self, condition: str) -> None:
        self.load().delete(condition)

    def add_column(self, name: str) -> None:
        self.load().alter.add_columns([deltalake.Field(name, "integer")])


class Iceberg:
    """An Iceberg table whose rows have the key id. One in a folder can only be read."""

    def __init__(self, path: str, catalog: str, name: str) -> None:
        self.path, self.name = path, name
        self.catalog = load_catalog("shared", uri=catalog) if catalog else None

    def load(self) -> Table:
        return self.catalog.load_table(self.name) if self.catalog else StaticTable.from_metadata(self.path)

    def rows(self, version: int | None = None) -> pa.Table:
        return self.load().scan(snapshot_id=version).to_arrow()

    def typed(self, rows: Rows) -> pa.Table:
        return pa.Table.from_pylist(rows, self.load().schema().as_arrow())

    def create(self, schema: pa.Schema, partition_by: str) -> None:
        assert self.catalog, "a table in a folder can only be read"
        self.catalog.create_namespace(self.name.split(".")[0])
        with self.catalog.create_table(self.name, schema).update_spec() as spec:
            spec.add_identity(partition_by)

    def append(self, rows: Rows) -> None:
        self.load().append(self.typed(rows))

    def upsert(self, rows: Rows) -> None:
        """Does not use Table.upsert, which fails on files that lack a newer column."""
        ids = ", ".join(str(row["id"]) for row in rows)
        self.load().overwrite(self.typed(rows), overwrite_filter=f"id IN ({ids})")

    def delete(self, condition: str) -> None:
        self.load().delete(condition)

    def add_column(self, name: str) -> None:
        with self.load().update_schema() as schema:
            schema.add_column(name, types.IntegerType())


def dump(scan: DataScan, path: str) -> None:
    """Writes the rows of a scan as plain Parquet."""
    pq.write_table(scan.to_arrow(), path)


def main() -> None:
    """Statements see the names of this file, and an Iceberg catalog of their own."""
    folder = Path(sys.argv[1])
    names = globals() | {
        "date": datetime.date,
        "Decimal": decimal.Decimal,
        "transforms": transforms,
        "static": StaticTable.from_metadata,
        "catalog": load_catalog("own", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}"),
    }
    for line in sys.stdin:
        try:
            exec(line, names)
            print("ok", flush=True)
        except Exception:
            print(repr(traceback.format_exc()), flush=True)


if __name__ == "__main__":
    main()
