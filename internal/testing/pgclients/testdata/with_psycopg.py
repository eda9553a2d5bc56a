"""Prints what psycopg 3 and psycopg2 find: alone, under SQLAlchemy's reflection, and under pandas."""

import datetime

import pandas
import psycopg
import sqlalchemy
from psycopg.types import TypeInfo


def query() -> None:
    with psycopg.connect() as connection:
        for binary in (False, True):
            cursor = connection.execute(
                "SELECT * FROM orders o JOIN customers c ON c.id = customer "
                "WHERE day > %s AND o.id = ANY (%s) ORDER BY 1",
                [datetime.date(2026, 1, 1), [1, 2]],
                binary=binary,
            )
            print([(column.name, column.type_display) for column in cursor.description])
            print(*cursor.fetchall(), sep="\n")
        with connection.cursor("named") as named:
            named.execute("SELECT id FROM orders ORDER BY id")
            print(named.fetchmany(3), named.fetchall())
        with connection.cursor().copy("COPY customers TO STDOUT") as copy:
            print(sorted(row[:3] for row in copy.rows()))
        print(TypeInfo.fetch(connection, "timestamptz"), TypeInfo.fetch(connection, "hstore"))


def reflect(engine: sqlalchemy.Engine) -> None:
    inspector = sqlalchemy.inspect(engine)
    print(inspector.default_schema_name, inspector.get_schema_names())
    print(sorted(inspector.get_table_names()), inspector.get_view_names(), inspector.get_table_names("shop.archive"))
    print(inspector.has_table("orders"), inspector.has_table("orders", "shop"), inspector.has_schema("shop"))
    print(inspector.get_materialized_view_names(), inspector.get_sequence_names(), inspector.get_temp_table_names())
    print(inspector.get_enums(), inspector.get_domains(), "amount" in inspector.get_view_definition("paid_orders"))
    for describe in (
        inspector.get_pk_constraint,
        inspector.get_foreign_keys,
        inspector.get_indexes,
        inspector.get_unique_constraints,
        inspector.get_check_constraints,
        inspector.get_table_comment,
    ):
        print(describe.__name__, describe("orders"))
    metadata = sqlalchemy.MetaData()
    metadata.reflect(engine, views=True)
    metadata.reflect(engine, schema="shop.archive")
    for name, table in sorted(metadata.tables.items()):
        print(name, [(column.name, column.type, column.nullable) for column in table.columns])
    orders, gone = metadata.tables["orders"], metadata.tables["shop.archive.customers"]
    total = sqlalchemy.select(gone.c.gone, sqlalchemy.func.sum(orders.c.amount)).where(orders.c.paid, gone.c.id == 1)
    with engine.connect() as connection:
        print(connection.execute(total.join_from(orders, gone, orders.c.id > gone.c.id).group_by(gone.c.gone)).all())


def load(engine: sqlalchemy.Engine) -> None:
    for frame in (
        pandas.read_sql_table("orders", engine).drop(columns="receipt"),
        pandas.read_sql("Order Lines", engine),
        pandas.read_sql("SELECT name, country FROM customers WHERE id > %(id)s", engine, params={"id": 7}),
    ):
        print(frame.dtypes.astype(str).to_dict())
        print(frame.to_csv())


query()
for driver in ("psycopg", "psycopg2"):
    print("==", driver)
    driven = sqlalchemy.create_engine(f"postgresql+{driver}://")
    reflect(driven)
    load(driven)
