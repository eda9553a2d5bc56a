"""Prints what psqlODBC finds, through the calls that Excel and other ODBC programs make."""

import datetime
import os

import pyodbc


def show(title: str, rows: pyodbc.Cursor, columns: int | None = None) -> None:
    print("==", title)
    for row in rows.fetchall():
        print(tuple(row)[:columns])


for options in ("", "UseDeclareFetch=1;Fetch=2"):
    connection = pyodbc.connect(
        "Driver={DRIVER};Server={PGHOST};Port={PGPORT};Database={PGDATABASE};Uid={PGUSER};Pwd={PGPASSWORD};".format_map(
            os.environ
        )
        + options
    )
    cursor = connection.cursor()
    print([connection.getinfo(key) for key in (pyodbc.SQL_DBMS_NAME, pyodbc.SQL_MAX_COLUMN_NAME_LEN)])
    show("schemas", cursor.tables(catalog="", schema="%", table=""))
    show("tables", cursor.tables(tableType="TABLE,VIEW"))
    # The columns after the 18 of ODBC have the table's OID.
    show("columns of orders", cursor.columns("orders"), 18)
    show("columns of customers", cursor.columns("customers", schema="shop"), 18)
    show("primary keys", cursor.primaryKeys("orders"))
    show("foreign keys", cursor.foreignKeys(foreignTable="orders"))
    show("keys that refer to it", cursor.foreignKeys(table="orders"))
    show("indexes", cursor.statistics("orders"))
    show("row identifiers", cursor.rowIdColumns("orders"))
    show("procedures", cursor.procedures(schema="fs"))
    cursor.execute(
        "SELECT *, {fn UCASE(note)}, {fn YEAR(day)} FROM orders WHERE day >= ? AND day < {d '2027-01-01'} ORDER BY id",
        datetime.date(2026, 1, 1),
    )
    print([(column[0], column[1].__name__, column[5]) for column in cursor.description])
    show("rows", cursor)
    connection.close()
