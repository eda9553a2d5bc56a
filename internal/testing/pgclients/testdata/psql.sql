\dt
\d
\dv
\dn
\df
\dt shop.*
\dt "shop.archive".*
\d orders
\d+ orders
\d "Order Lines"
\d+ customers
\d "shop.archive".customers
\d paid_orders
\d *.cust*
\di
\ds
\dm
\dT
\dD
\dE
\da
\do
SELECT * FROM orders ORDER BY id;
SELECT * FROM customers ORDER BY id;
SELECT name, max(amount) > 10 AS large, count(*) FROM orders JOIN customers c ON c.id = customer GROUP BY 1 ORDER BY 1 \gdesc
\g
\copy orders TO STDOUT WITH CSV HEADER
\copy (SELECT name, country FROM shop.customers ORDER BY id) TO STDOUT
\set FETCH_COUNT 2
SELECT id FROM orders ORDER BY id;
