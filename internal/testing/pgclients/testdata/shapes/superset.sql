SELECT DATE_TRUNC('week', placed) AS placed, name AS name, sum(amount) AS "SUM(amount)"
FROM (SELECT o.*, c.name FROM orders o JOIN shop.customers c ON c.id = o.customer) AS virtual_table
WHERE placed >= TO_TIMESTAMP('2026-01-01 00:00:00.000000', 'YYYY-MM-DD HH24:MI:SS.US') AND day < TO_DATE('2027-01-01', 'YYYY-MM-DD')
GROUP BY DATE_TRUNC('week', placed), name ORDER BY "SUM(amount)" DESC LIMIT 10000

SELECT DATE_TRUNC('hour', placed) + INTERVAL '15 minutes' * FLOOR(EXTRACT(MINUTE FROM placed) / 15) AS quarter_hour,
  (timestamp 'epoch' + id * interval '1 second') AS from_epoch FROM fs.orders
