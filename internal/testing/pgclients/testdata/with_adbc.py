"""Prints what Arrow's ADBC driver finds. It reads rows through COPY in binary."""

import nanoarrow
from adbc_driver_manager import AdbcConnection, AdbcStatement
from adbc_driver_postgresql import connect

with connect("postgresql://") as database, AdbcConnection(database) as connection:
    schema = nanoarrow.Schema(connection.get_table_schema(None, "fs", "orders"))
    print([(field.name, field.type.name) for field in schema.fields])
    for catalog in nanoarrow.Array(connection.get_objects(0, db_schema="shop%")).iter_py():
        for found in sorted(catalog["catalog_db_schemas"], key=lambda found: found["db_schema_name"]):
            for table in found["db_schema_tables"]:
                columns = [column["column_name"] for column in table["table_columns"]]
                print(found["db_schema_name"], table["table_name"], table["table_type"], columns)
    with AdbcStatement(connection) as statement:
        statement.set_sql_query("SELECT * FROM orders ORDER BY id")
        print(*nanoarrow.Array(statement.execute_query()[0]).iter_tuples(), sep="\n")
