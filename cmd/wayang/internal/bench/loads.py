"""Runs one incremental load in dlt: python loads.py URL SCHEMA TABLE KIND NAME FOLDER.

It merges the new rows of SCHEMA.TABLE into the table orders: of the schema NAME if KIND is postgres, and otherwise of
the Delta folder FOLDER/NAME. It prints the load's time in nanoseconds, which leaves out Python's start and the imports.
"""

import os
import sys
import time
from pathlib import Path

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"

import deltalake  # noqa: F401
import dlt
import pyarrow.parquet  # noqa: F401
from dlt.sources.sql_database import sql_table

url, schema, table, kind, name, folder = sys.argv[1:]
address = url[url.index("://") :]
state_folder = os.environ["DLT_DATA_DIR"] = str(Path(folder) / "dlt")

start = time.perf_counter_ns()
orders = sql_table(
    "postgresql+psycopg2" + address, table, schema, backend="pyarrow", incremental=dlt.sources.incremental("updated_at")
)
orders.apply_hints(table_name="orders", write_disposition="merge", primary_key="id")
if kind == "postgres":
    destination, formats = dlt.destinations.postgres("postgresql" + address), {"loader_file_format": "csv"}
else:
    destination, formats = dlt.destinations.filesystem(folder), {"table_format": "delta"}
pipeline = dlt.pipeline(name, state_folder, destination=destination, dataset_name=name)
pipeline.run(orders, **formats)
print(time.perf_counter_ns() - start)
