"""Runs one job of the lakes suite in a peer: python lakes.py PEER JOB TABLE [ARGUMENT...].

The first line of the output has the job's wall time and CPU time in nanoseconds. The rest is its answer, as CSV.
"""

import sys
import time

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.parquet as pq
import pyiceberg.io.pyarrow  # noqa: F401 - loaded here, or it would be loaded on the clock
from deltalake import DeltaTable, QueryBuilder
from pyiceberg.expressions import AlwaysTrue, EqualTo
from pyiceberg.table import StaticTable

SUMMARY = "SELECT count(*), sum(id), sum(part), sum(quantity), max(price), max(note) FROM t"


def summarize(rows: pa.Table) -> list[object]:
    """Computes SUMMARY."""
    sums = [pc.sum(rows[name]).as_py() for name in ("id", "part", "quantity")]
    return [rows.num_rows, *sums, pc.max(rows["price"]).as_py(), pc.max(rows["note"]).as_py()]


def read(peer: str, path: str, column: str = "", value: str = "") -> list[object]:
    """Sums up a table, or its rows that have a value in a column."""
    if peer == "pyiceberg":
        wanted = EqualTo(column, int(value)) if column else AlwaysTrue()
        return summarize(StaticTable.from_metadata(path).scan(row_filter=wanted).to_arrow())
    table = DeltaTable(path)
    if peer == "deltalake":
        return summarize(table.to_pyarrow_table(filters=[(column, "=", int(value))] if column else None))
    query = SUMMARY + (f" WHERE {column} = {value}" if column else "")
    answer = pa.table(QueryBuilder().register("t", table).execute(query).read_all())
    return [values[0].as_py() for values in answer.columns]


def upsert(path: str, changes: str) -> list[object]:
    """Merges the rows of a Parquet file into a Delta table."""
    merge = DeltaTable(path).merge(pq.read_table(changes), "t.id = s.id", source_alias="s", target_alias="t")
    merge.when_matched_update_all().when_not_matched_insert_all().execute()
    return []


def main(peer: str, job: str, *arguments: str) -> None:
    """Times the job, but not the imports."""
    wall, cpu = time.perf_counter_ns(), time.process_time_ns()
    answer = upsert(*arguments) if job == "upsert" else read(peer, *arguments)
    header = [time.perf_counter_ns() - wall, time.process_time_ns() - cpu]
    print(*header, *[""] * (len(answer) - len(header)), sep=",")
    print(*answer, sep=",", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
