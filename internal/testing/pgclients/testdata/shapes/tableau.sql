SELECT "orders"."note" AS "note", SUM("orders"."amount") AS "sum:amount:ok", COUNT(DISTINCT "orders"."customer") AS "ctd:c:ok"
FROM "fs"."orders" "orders" GROUP BY 1

SELECT SUM(CAST("orders"."quantity" AS BIGINT)) AS "sum", AVG(CAST("orders"."quantity" AS DOUBLE PRECISION)) AS "avg",
  SUM(1) AS "cnt" FROM "fs"."orders" "orders" HAVING (COUNT(1) > 0)

SELECT CAST(TRUNC(EXTRACT(YEAR FROM "orders"."day")) AS INTEGER) AS "yr",
  CAST(TRUNC(EXTRACT(QUARTER FROM "orders"."placed")) AS INTEGER) AS "qr",
  DATE_TRUNC('MONTH', CAST("orders"."day" AS TIMESTAMP)) AS "tmn",
  (1 + CAST(EXTRACT(DOW FROM "orders"."day") AS INTEGER)) AS "wd"
FROM "fs"."orders" "orders" GROUP BY 1, 2, 3, 4

SELECT (CAST(DATE_TRUNC('DAY', CAST("day" AS DATE)) AS DATE) + (-EXTRACT(DOW FROM "day") * INTERVAL '1 DAY')) AS "twk",
  CAST(FLOOR((7 + EXTRACT(DOY FROM "day") - 1 + EXTRACT(DOW FROM DATE_TRUNC('YEAR', "day"))) / 7) AS INTEGER) AS "wk",
  ((CAST(TRUNC(EXTRACT(YEAR FROM "day")) AS INTEGER) * 100) + CAST(TRUNC(EXTRACT(MONTH FROM "day")) AS INTEGER)) AS "my"
FROM "fs"."orders"

SELECT "id" FROM "fs"."orders"
WHERE (("placed" >= (TIMESTAMP '2026-01-01 00:00:00.000')) AND ("day" < (DATE '2026-12-31') + -3 * INTERVAL '1 DAY'))

SELECT (CASE WHEN "quantity" = 0 THEN NULL ELSE CAST("amount" AS DOUBLE PRECISION) / "quantity" END) AS "unit",
  CAST(FLOOR(CAST("amount" AS DOUBLE PRECISION) / 10.0) AS BIGINT) AS "bin",
  (CASE WHEN "paid" THEN 1 WHEN NOT "paid" THEN 0 ELSE NULL END) AS "flag", COALESCE("rate", 0) AS "zn"
FROM "fs"."orders"

SELECT SUBSTR(CAST("note" AS TEXT), 1, 1024) AS "s", (STRPOS(CAST(LOWER(CAST("note" AS TEXT)) AS TEXT), CAST('pl' AS TEXT)) > 0) AS "has",
  LTRIM(RTRIM("note")) || '-' AS "t", SPLIT_PART("note", ' ', 1) AS "p", LENGTH("note") AS "n",
  (CASE WHEN 2 >= 0 THEN LEFT("note", 2) ELSE NULL END) AS "l"
FROM "fs"."orders"

SELECT "c"."name" AS "name", SUM("o"."amount") AS "total" FROM "fs"."orders" "o"
  LEFT JOIN "shop"."customers" "c" ON ("o"."customer" = "c"."id")
  INNER JOIN (SELECT "customer", SUM("amount") AS "$__alias__0" FROM "fs"."orders" GROUP BY 1 ORDER BY 2 DESC NULLS LAST,
    1 ASC NULLS FIRST LIMIT 2) "t0" ON ("o"."customer" IS NOT DISTINCT FROM "t0"."customer")
GROUP BY 1

SELECT (CAST(EXTRACT(EPOCH FROM CAST("shipped" AS TIMESTAMP)) AS BIGINT) / (60 * 60 * 24)
  - CAST(EXTRACT(EPOCH FROM CAST("placed" AS TIMESTAMP)) AS BIGINT) / (60 * 60 * 24)) AS "days",
  TO_CHAR("day", 'FMMonth') AS "month", ROUND(CAST("rate" AS NUMERIC), 1) AS "r"
FROM "fs"."orders"

SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY "amount") AS "med", STDDEV_SAMP("rate") AS "sd", MIN("day") AS "first",
  BOOL_OR("paid") AS "any" FROM (SELECT * FROM orders) "Custom SQL Query"

SELECT * FROM (SELECT * FROM "shop.archive"."customers") "TableauSQL" WHERE (0 = 1)

SELECT "COL" FROM (SELECT 1 AS "COL") AS "SUBQUERY" GROUP BY 1
