SELECT floor(extract(epoch from placed)/86400)*86400 AS "time", note AS metric, avg(rate) FROM orders
WHERE placed BETWEEN '2026-01-01T00:00:00Z' AND '2026-12-31T23:59:59.999Z' GROUP BY 1, 2 ORDER BY 1

SELECT extract(epoch from shipped) AS "time", amount FROM orders
WHERE shipped BETWEEN '2026-01-01T00:00:00.123Z' AND '2026-03-01T00:00:00Z' AND customer IN ('7','8') ORDER BY 1

SELECT placed AS "time", (CASE WHEN amount >= lag(amount) OVER (ORDER BY placed) THEN amount - lag(amount) OVER (ORDER BY placed)
  WHEN lag(amount) OVER (ORDER BY placed) IS NULL THEN NULL ELSE amount END) AS "increase" FROM orders

SELECT name AS __text, id AS __value FROM customers

-- ping
