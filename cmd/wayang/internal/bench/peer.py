"""Runs one job in a new DuckDB database: python peer.py SETUP STATEMENT.

The first line of the output has the statement's wall time and CPU time in nanoseconds. The rest is its rows, as CSV.
"""

import csv
import sys
import time

import duckdb

POSTGRES_MEANING = "SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc';"


def main(setup: str, statement: str) -> None:
    """Times the statement, but not the setup."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.execute(POSTGRES_MEANING + "SET enable_progress_bar = false;" + setup + "SELECT 1").fetchall()
    wall, cpu = time.perf_counter_ns(), time.process_time_ns()
    rows = database.execute(statement).fetchall()
    out = csv.writer(sys.stdout)
    out.writerow([time.perf_counter_ns() - wall, time.process_time_ns() - cpu])
    out.writerows([str(value).lower() if isinstance(value, bool) else value for value in row] for row in rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
