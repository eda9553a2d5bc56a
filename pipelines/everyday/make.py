"""Makes the tables of the everyday suite: python make.py FOLDER SCALE.

DuckDB computes every table from hashes of row numbers, so the rows are the same each time. DuckDB, pyarrow and Spark
then write them with their default settings, as a user's files would be written.
"""

import sys
import tempfile
from pathlib import Path

import duckdb
import pyarrow.parquet
from pyspark.sql import SparkSession

MACROS = """
CREATE MACRO pick(i, salt, n) AS (hash(hash(i) // 2 + salt * 1000003) % n::UBIGINT)::BIGINT;
CREATE MACRO unit(i, salt) AS pick(i, salt, 1000000000) / 1e9;
-- A few values of 1 to n are very common, and most are rare.
CREATE MACRO skewed(i, salt, n) AS floor(pow(n, unit(i, salt)))::BIGINT;
CREATE MACRO one_of(i, salt, choices) AS choices[skewed(i, salt, len(choices) + 1)];
CREATE MACRO country(i) AS one_of(i, 1, string_split('US DE IN BR GB FR JP ID CA MX ES IT NL PL SE NG KR AU', ' '));
CREATE MACRO word(i, salt) AS string_split(
    'garden coffee winter travel camera laptop summer guitar kitchen running yellow wooden travel novel lamp chair',
    ' ')[1 + pick(i, salt, 16)];
CREATE MACRO page(n) AS 'https://shop.example.com/' || one_of(n, 2, ['products', 'blog', 'search', 'help', 'Cart'])
    || '/' || word(n, 3) || '-' || word(n, 4) || '/' || n
    || CASE WHEN pick(n, 5, 3) = 0 THEN '?utm_source=' || word(n, 6) || '&page=' || pick(n, 7, 20) ELSE '' END;
CREATE MACRO moment(fraction) AS TIMESTAMP '2026-01-01' + to_seconds(floor(fraction * 90 * 86400));
"""

WIDE_COLUMNS = ", ".join(
    f"pick(i, {k}, 1000)::INT AS n{k}, unit(i, {k} + 100) AS x{k}, word(i, {k}) AS t{k}, unit(i, {k}) < 0.3 AS b{k}"
    for k in range(1, 41)
)

# The select list of each table over the row number i, and its rows at scale 1, which it may use as {n}.
TABLES: dict[str, tuple[str, int]] = {
    "events": (
        """i AS event_id, moment((i + pick(i, 8, 2000)) / {n}) AS ts,
        if(pick(i // 8, 9, 4) = 0, skewed(i // 8, 10, {n} // 10), 1 + pick(i // 8, 10, {n} // 10)) AS user_id,
        md5((i // 8)::TEXT) AS session_id, country(i // 8) AS country,
        one_of(i // 8, 11, ['mobile', 'desktop', 'tablet', 'tv']) AS device,
        one_of(i, 12, ['view', 'click', 'search', 'add_to_cart', 'purchase', 'logout']) AS kind,
        page(skewed(i, 13, {n} // 20)) AS url,
        if(pick(i, 14, 3) = 0, 'https://' || word(i, 15) || '.example.org/' || skewed(i, 16, 500), NULL) AS referrer,
        'Mozilla/5.0 (' || one_of(i // 8, 17, ['Windows NT 10.0', 'iPhone', 'Linux; Android 14', 'Macintosh']) || ') '
            || one_of(i // 8, 18, ['Chrome', 'Safari', 'Firefox', 'Edge', 'SearchBot']) || '/'
            || 100 + pick(i // 8, 19, 40) || '.0' AS user_agent,
        if(pick(i, 20, 10) > 0, 200, one_of(i, 21, [304, 404, 302, 500, 503]))::INT AS status,
        skewed(i, 22, 2000000) AS bytes, round(-200 * ln(1 - unit(i, 23)), 3) AS duration_ms,
        if(kind = 'purchase', (pick(i, 24, 50000) / 100)::DECIMAL(10, 2), NULL) AS revenue,
        pick(i // 8, 25, 4000000000) AS ip""",
        10_000_000,
    ),
    "users": (
        """i + 1 AS user_id, word(i, 30) || '.' || word(i, 31) || i || '@' || word(i, 32) || '.example.net' AS email,
        country(i) AS home, one_of(i, 33, ['free', 'basic', 'pro', 'team']) AS plan,
        DATE '2020-01-01' + pick(i, 34, 2200)::INT AS signed_up, (18 + pick(i, 35, 60))::INT AS age,
        if(pick(i, 36, 4) = 0, 1 + pick(i, 37, {n}), NULL) AS invited_by""",
        1_000_000,
    ),
    "networks": (
        """i * (4000000000 // {n}) AS first_ip, first_ip + pick(i, 40, 4000000000 // {n}) AS last_ip,
        word(i, 41) || ' telecom' AS provider""",
        20_000,
    ),
    "campaigns": (
        """i AS campaign_id, moment(unit(i, 42)) AS starts, starts + to_minutes(10 + pick(i, 43, 600)) AS ends,
        country(i) AS market""",
        300,
    ),
    "readings": (
        """(i % 1000)::INT AS sensor, moment(i // 1000 * 1000 / {n}) AS ts,
        if(pick(i, 50, 50) = 0, NULL, round(20 + 8 * sin(i / 700000) + 4 * unit(i, 51), 2)) AS temperature,
        (30 + pick(i, 52, 60))::SMALLINT AS humidity, 'site-' || i % 1000 // 25 AS site""",
        10_000_000,
    ),
    "calibrations": (
        "(i % 1000)::INT AS sensor, moment(i / {n}) AS since, (pick(i, 53, 200) - 100)::INT AS correction",
        50_000,
    ),
    "messages": (
        """i AS message_id, json_object('level', one_of(i, 60, ['info', 'debug', 'warn', 'error']),
            'user', json_object('id', skewed(i, 61, 100000), 'country', country(i)), 'millis', pick(i, 62, 3000),
            'tags', [word(i, 63), word(i, 64)], 'text', 'opened ' || page(pick(i, 65, 100000)))::TEXT AS body""",
        1_000_000,
    ),
    "requests": (
        """i AS id, one_of(i, 66, ['api', 'auth', 'billing', 'search', 'mail']) AS service, pick(i, 67, 900) AS millis,
        struct_pack(id := skewed(i, 68, 100000), country := country(i)) AS client, page(pick(i, 69, 5000)) AS path""",
        1_000_000,
    ),
    "sales": (
        """i AS sale_id, moment(unit(i, 70))::DATE AS day, 'store ' || pick(i, 71, 300) AS store,
        word(i, 72) || ', ' || word(i, 73) AS product, 1 + pick(i, 74, 9) AS quantity, pick(i, 75, 20000) AS cents""",
        3_000_000,
    ),
    "features": (f"i AS id, {WIDE_COLUMNS}", 500_000),
    "stock": (
        """i AS item_id, 'SKU-' || upper(md5(i::TEXT)[:10]) AS sku, pick(i, 80, 400)::INT AS warehouse,
        pick(i, 81, 1000)::INT AS units, (pick(i, 82, 100000) / 100)::DECIMAL(9, 2) AS price""",
        5_000_000,
    ),
    "payments": (
        """i AS payment_id, if(pick(i, 90, 3) = 0, 1, skewed(i, 91, {n} // 5)) AS user_id,
        skewed(i, 92, 50000)::INT AS merchant, moment(unit(i, 93))::DATE AS day,
        (skewed(i, 94, 1000000) / 100)::DECIMAL(12, 2) AS amount,
        one_of(i, 95, ['settled', 'pending', 'refunded', 'failed']) AS state""",
        5_000_000,
    ),
    "baskets": (
        """i AS basket_id, struct_pack(id := skewed(i, 96, 500000), address := struct_pack(country := country(i),
            city := word(i, 97) || ' town')) AS buyer,
        [struct_pack(item := skewed(i * 8 + k, 98, 50000), quantity := 1 + pick(i + k, 99, 4),
            cents := pick(i + k, 100, 9000)) FOR k IN range(1 + pick(i, 101, 5))] AS lines,
        [word(i, k) FOR k IN range(pick(i, 102, 4))] AS tags""",
        2_000_000,
    ),
}

BY_DUCKDB = ["events.parquet", "networks.parquet", "campaigns.parquet", "requests.jsonl", "sales.csv"]
BY_PYARROW = ["users", "readings", "calibrations", "messages", "features"]
BY_SPARK = ["payments", "baskets"]


def main(folder: Path, scale: float) -> None:
    """Writes every table into the folder."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.execute(MACROS)

    def rows(table: str) -> duckdb.DuckDBPyRelation:
        columns, count = TABLES[table]
        count = max(round(count * scale), min(count, 2000))
        return database.sql(f"SELECT {columns.format(n=count)} FROM range({count}) AS numbers(i)")

    for name in BY_DUCKDB:
        database.execute(f"COPY ({rows(Path(name).stem).sql_query()}) TO ?", [str(folder / name)])
    for table in BY_PYARROW:
        pyarrow.parquet.write_table(rows(table).to_arrow_table(), folder / f"{table}.parquet")
    stock = rows("stock").to_arrow_table()
    pyarrow.parquet.write_table(stock, folder / "stock.parquet", row_group_size=len(stock), compression="zstd")

    spark = SparkSession.builder.master("local[*]").config("spark.driver.host", "127.0.0.1")
    with spark.config("spark.ui.enabled", "false").getOrCreate() as session, tempfile.TemporaryDirectory() as scratch:
        for table in BY_SPARK:
            staged = f"{scratch}/{table}.parquet"
            rows(table).write_parquet(staged)
            session.read.parquet(staged).write.parquet(str(folder / table))


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
