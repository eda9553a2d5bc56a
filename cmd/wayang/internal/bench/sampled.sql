-- Questions that a dashboard asks of TPC-H's tables. They are no part of TPC-H.

-- name: revenue
SELECT sum(l_extendedprice * (1 - l_discount)) AS revenue, avg(l_quantity) AS quantity FROM lineitem;

-- name: by-mode
SELECT l_shipmode, count(*) AS items, sum(l_extendedprice * (1 - l_discount)) AS revenue
FROM lineitem GROUP BY l_shipmode ORDER BY l_shipmode;

-- name: by-year
SELECT extract(year FROM l_shipdate) AS year, sum(l_extendedprice) AS gross
FROM lineitem GROUP BY 1 ORDER BY 1;

-- name: late-by-instruction
SELECT l_shipinstruct, count(*) AS late, avg(l_extendedprice) AS price
FROM lineitem WHERE l_receiptdate > l_commitdate GROUP BY l_shipinstruct ORDER BY l_shipinstruct;

-- name: return-rate
SELECT 100.0 * count(*) FILTER (WHERE l_returnflag = 'R') / count(*) AS percent
FROM lineitem WHERE l_shipdate < DATE '1995-01-01';

-- name: median-price
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY l_extendedprice) AS price FROM lineitem;

-- name: orders-by-air
SELECT count(DISTINCT l_orderkey) AS orders FROM lineitem WHERE l_shipmode = 'AIR';

-- name: by-priority
SELECT o_orderpriority, sum(l_extendedprice * (1 - l_discount)) AS revenue
FROM orders JOIN lineitem ON l_orderkey = o_orderkey GROUP BY o_orderpriority ORDER BY o_orderpriority;

-- name: by-supplier-region
SELECT r_name, sum(l_extendedprice * (1 - l_discount)) AS revenue
FROM lineitem JOIN supplier ON s_suppkey = l_suppkey JOIN nation ON n_nationkey = s_nationkey
  JOIN region ON r_regionkey = n_regionkey
GROUP BY r_name ORDER BY r_name;

-- name: by-segment
SELECT c_mktsegment, avg(o_totalprice) AS price
FROM orders JOIN customer ON c_custkey = o_custkey GROUP BY c_mktsegment ORDER BY c_mktsegment;
