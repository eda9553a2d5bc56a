"""Does in Superset what a user would: connects, browses, makes a dataset and a chart. The script run starts it."""

import contextlib
import datetime
import io
import json
import logging
import math
import os
import pathlib
import re
import secrets
import shutil
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from typing import Any

import psycopg2
import pyarrow
import pyarrow.parquet
from PIL import Image
from playwright.sync_api import Page, sync_playwright
from superset.app import create_app
from werkzeug.serving import make_server

REGIONS = ["Americas", "Asia", "Europe"]
JOIN = "SELECT o.day, c.region, o.amount FROM fs.orders o JOIN shop.customers c ON c.id = o.customer"


def write_orders(folder: pathlib.Path) -> Counter[tuple[datetime.date, str]]:
    """Writes a year of orders as Parquet, and returns the revenue of each week and region."""
    orders = []
    revenue: Counter[tuple[datetime.date, str]] = Counter()
    for number in range(52 * 7):
        day = datetime.date(2025, 1, 6) + datetime.timedelta(number)
        for customer in range(30):
            region = customer % len(REGIONS)
            amount = round(60 + number * (region + 1) / 9 + 20 * math.sin(number / 25 + 2 * region)) + customer
            orders.append({"day": day, "customer": customer, "amount": amount})
            revenue[day - datetime.timedelta(day.weekday()), REGIONS[region]] += amount
    folder.mkdir()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(orders), folder / "orders.parquet")
    return revenue


@contextlib.contextmanager
def customers_in_postgres() -> Iterator[str]:
    """Yields the URL of a new schema that has the table customers."""
    url, schema = os.environ["WAYANG_TEST_POSTGRES"], "superset_" + secrets.token_hex(8)
    with contextlib.closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(
            f"CREATE SCHEMA {schema}; CREATE TABLE {schema}.customers AS "
            "SELECT id, (%s)[id %% 3 + 1] AS region FROM generate_series(0, 29) id",
            [REGIONS],
        )
        try:
            yield f"{url}&search_path={schema}"
        finally:
            cursor.execute(f"DROP SCHEMA {schema} CASCADE")


@contextlib.contextmanager
def serving_wayang(program: str, data: pathlib.Path, shop: str) -> Iterator[str]:
    """Yields the address of the PostgreSQL listener."""
    command = [program, "serve", "--data", str(data), "--platform", "shop=" + shop]
    command += ["--listen", "127.0.0.1:0", "--postgres", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        assert server.stdout
        try:
            matches = (re.search(r"postgres.*?(127\.0\.0\.1:\d+)", line, re.IGNORECASE) for line in server.stdout)
            address = next(filter(None, matches))[1]
            threading.Thread(target=server.stdout.read, daemon=True).start()
            yield address
        finally:
            server.terminate()


def start_superset(password: str) -> str:
    """Makes the roles and the user admin, and returns the URL at which Superset serves."""
    app = create_app()
    with app.app_context():
        app.appbuilder.add_permissions(update_perms=True)
        security = app.appbuilder.sm
        security.sync_role_definitions()
        security.add_user("admin", "Admin", "Admin", "admin@example.invalid", security.find_role("Admin"), password)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.port}"


def call(page: Page, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
    response = page.request.fetch("/api/v1/" + path, method="POST" if body else "GET", data=body)
    assert response.ok, f"{path}: {response.text()}"
    return dict(response.json())


def connect(page: Page, address: str) -> int:
    """Adds the database, checks what Superset finds in it, and returns its id."""
    settings = {"database_name": "Wayang", "sqlalchemy_uri": f"postgresql://wayang@{address}/wayang"}
    call(page, "database/test_connection/", settings)
    database: int = call(page, "database/", settings)["id"]
    assert {"fs", "shop"} <= set(call(page, f"database/{database}/schemas/")["result"])
    tables = call(page, f"database/{database}/tables/?q=(schema_name:shop)")["result"]
    assert [table["value"] for table in tables] == ["customers"], tables
    columns = call(page, f"database/{database}/table_metadata/?schema=fs&name=orders")["columns"]
    types = {column["name"]: column["type"] for column in columns}
    assert types == {"day": "DATE", "customer": "BIGINT", "amount": "BIGINT"}, types
    call(page, "dataset/", {"database": database, "schema": "fs", "table_name": "orders"})
    query = {"database_id": database, "schema": "shop", "sql": "SELECT * FROM customers"}
    in_sql_lab = call(page, "sqllab/execute/", query)
    assert len(in_sql_lab["data"]) == 30, in_sql_lab
    return database


def make_chart(page: Page, database: int) -> int:
    dataset = call(page, "dataset/", {"database": database, "schema": "fs", "table_name": "sales", "sql": JOIN})["id"]
    revenue = {"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "amount"}, "label": "Revenue"}
    form = {
        "viz_type": "echarts_timeseries_line",
        "datasource": f"{dataset}__table",
        "x_axis": "day",
        "time_grain_sqla": "P1W",
        "metrics": [revenue],
        "groupby": ["region"],
    }
    chart = {"slice_name": "Weekly revenue by region", "viz_type": form["viz_type"], "params": json.dumps(form)}
    return int(call(page, "chart/", chart | {"datasource_id": dataset, "datasource_type": "table"})["id"])


def draw(page: Page, chart: int, picture: str) -> dict[tuple[datetime.date, str], int]:
    """Saves a picture of the chart's page, and returns the points that the browser was sent."""
    with page.expect_response(re.compile("/api/v1/chart/data")) as sent:
        page.goto(f"/explore/?slice_id={chart}")
    assert sent.value.ok, sent.value.text()
    page.wait_for_selector(".chart-container canvas")
    page.wait_for_timeout(3000)  # for the lines to be drawn
    Image.open(io.BytesIO(page.screenshot())).quantize(128, Image.Quantize.FASTOCTREE).save(picture, optimize=True)
    return {
        (datetime.datetime.fromtimestamp(point["day"] / 1000, datetime.timezone.utc).date(), region): point[region]
        for point in sent.value.json()["result"][0]["data"]
        for region in REGIONS
    }


def main(program: str, work: pathlib.Path, picture: str) -> None:
    revenue, password = write_orders(work / "data"), secrets.token_hex(16)
    superset = start_superset(password)
    with (
        customers_in_postgres() as shop,
        serving_wayang(program, work / "data", shop) as address,
        sync_playwright() as p,
    ):
        # No name resolves, so neither the browser nor Superset's pages reach beyond this machine.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = p.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell"), args=[offline, "--no-proxy-server"]
        )
        page = browser.new_page(base_url=superset, viewport={"width": 1280, "height": 720})
        page.set_default_timeout(180_000)
        page.request.post("/login/", form={"username": "admin", "password": password})
        points = draw(page, make_chart(page, connect(page, address)), picture)
    assert points == revenue, "the chart's points are wrong"
    print(f"Superset drew {len(points)} points, all right, in {picture}")


main(sys.argv[1], pathlib.Path(sys.argv[2]), sys.argv[3])
