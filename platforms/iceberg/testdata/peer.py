"""Runs Python statements against pyiceberg, one for each line of input, and answers each with a line."""

import sys
import traceback
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg import transforms
from pyiceberg.catalog import load_catalog
from pyiceberg.table import DataScan, StaticTable


def dump(scan: DataScan, path: str) -> None:
    """Writes the rows of a scan as plain Parquet."""
    pq.write_table(scan.to_arrow(), path)


def main() -> None:
    folder = Path(sys.argv[1])
    names = {
        "pa": pa,
        "pq": pq,
        "transforms": transforms,
        "dump": dump,
        "load_catalog": load_catalog,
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
