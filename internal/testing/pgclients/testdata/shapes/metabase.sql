-- Metabase:: userID: 1 queryType: MBQL
SELECT CAST(DATE_TRUNC('month', "fs"."orders"."placed") AS date) AS "placed", COUNT(*) AS "count" FROM "fs"."orders"
GROUP BY CAST(DATE_TRUNC('month', "fs"."orders"."placed") AS date)
ORDER BY CAST(DATE_TRUNC('month', "fs"."orders"."placed") AS date) ASC

SELECT (DATE_TRUNC('week', ("fs"."orders"."placed" + INTERVAL '1 day')) + INTERVAL '-1 day') AS "week",
  CAST(extract(hour from "fs"."orders"."placed") AS integer) AS "hour",
  COALESCE(NULLIF(((CAST(extract(isodow from "fs"."orders"."day") AS integer) + 1) % 7), 0), 7) AS "dow"
FROM "fs"."orders"

SELECT TRUE AS "_" FROM "fs"."orders" WHERE 1 <> 1 LIMIT 0

SELECT "source"."substring1" AS "substring1" FROM (SELECT SUBSTRING("fs"."orders"."note", 1, 1234) AS "substring1"
  FROM "fs"."orders") AS "source" LIMIT 10000

SELECT FLOOR((("fs"."orders"."amount" - 5.0) / 12.5)) * 12.5 + 5.0 AS "amount",
  CAST(SUM(CASE WHEN "fs"."orders"."paid" = TRUE THEN 1 ELSE 0.0 END) AS float) / NULLIF(COUNT(*), 0) AS "share"
FROM "fs"."orders" GROUP BY FLOOR((("fs"."orders"."amount" - 5.0) / 12.5)) * 12.5 + 5.0

SELECT "Customers"."name" AS "Customers__name", SUM(SUM("fs"."orders"."amount")) OVER (ORDER BY "Customers"."name" ASC
  ROWS UNBOUNDED PRECEDING) AS "sum" FROM "fs"."orders"
LEFT JOIN "shop"."customers" AS "Customers" ON "fs"."orders"."customer" = "Customers"."id"
WHERE LOWER("Customers"."name") LIKE '%a%' AND "fs"."orders"."placed" < DATE_TRUNC('day', (NOW() + INTERVAL '100 year'))
GROUP BY "Customers"."name"

SELECT ("shop"."customers"."profile"#>> array['vip']::text[])::boolean AS "vip", "token" = CAST(NULL AS uuid) AS "none",
  substring("name" FROM '^A(.)') AS "match", CONCAT("name", ' ', "country") AS "label"
FROM "shop"."customers"

SELECT TIMEZONE('Asia/Tokyo', "shipped") AS "local", TO_TIMESTAMP("id") AS "unix",
  CAST(extract(month from AGE(DATE_TRUNC('day', "shipped"), DATE_TRUNC('day', "placed"))) AS integer) AS "months"
FROM "fs"."orders"
