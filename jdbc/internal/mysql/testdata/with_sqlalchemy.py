"""Prints what SQLAlchemy and pandas find at the server whose URL is the argument."""

import datetime
import sys
import warnings

import pandas as pd
import sqlalchemy as sa

warnings.simplefilter("error")  # reflection only warns of a line that it cannot read
engine = sa.create_engine(sys.argv[1])

inspector = sa.inspect(engine)
print(inspector.get_schema_names(), inspector.get_table_names(), inspector.get_view_names())
print(inspector.has_table("orders"), inspector.has_table("nowhere"))
for name in ["orders", "customers", "large"]:
    print(name, [(column["name"], str(column["type"])) for column in inspector.get_columns(name)])
    print(inspector.get_pk_constraint(name), inspector.get_foreign_keys(name), inspector.get_indexes(name))

metadata = sa.MetaData()
metadata.reflect(engine, views=True)
orders, customers, large = (metadata.tables[name] for name in ["orders", "customers", "large"])
year = sa.extract("year", orders.c.day).label("year")
queries = [
    sa.select(customers.c.name, year, sa.func.sum(orders.c.price) / sa.func.count())
    .join_from(orders, customers, orders.c.customer_id == customers.c.id)
    .where(orders.c.day >= datetime.date(2023, 1, 1))
    .group_by(customers.c.name, year)
    .order_by(customers.c.name, year),
    sa.select(orders.c.id).where(orders.c.note.contains("%_", autoescape=True) | (orders.c.note == "it's")),
    sa.select(orders.c.id).where(orders.c.note == "\\' OR 1 = 1 -- "),
    sa.select(orders.c.id, sa.cast(orders.c.qty, sa.String), orders.c.qty // 2).order_by(orders.c.id).offset(7),
    sa.select(large.c.id, large.c.pair, large.c.pair[1].as_integer()).order_by(large.c.id),
]
with engine.connect() as connection:
    print(connection.get_isolation_level())
    for query in queries:
        print(connection.execute(query).all())

    frame = pd.read_sql_table("orders", connection).sort_values("id")
    print(frame.dtypes.astype(str).to_dict())
    print(frame.head(2).to_csv(index=False), end="")
    monthly = "SELECT DATE_FORMAT(ts, '%Y-%m') AS month, AVG(qty) AS qty FROM orders GROUP BY month ORDER BY 1 LIMIT 3"
    print(pd.read_sql(sa.text(monthly), connection).to_csv(index=False), end="")

try:
    engine.execution_options(isolation_level="SERIALIZABLE").connect()
except Exception as error:
    print("refused:", "SERIALIZABLE is not supported" in str(error))
