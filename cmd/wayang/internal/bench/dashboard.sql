SELECT count(*), sum(o_totalprice), avg(o_totalprice) FROM orders WHERE o_orderdate >= DATE '1997-01-01';
SELECT date_trunc('month', o_orderdate)::date, sum(o_totalprice) FROM orders GROUP BY 1 ORDER BY 1;
SELECT o_orderpriority, o_orderstatus, count(*) FROM orders GROUP BY 1, 2 ORDER BY 1, 2;
SELECT count(DISTINCT o_custkey) FROM orders WHERE o_orderdate >= DATE '1998-01-01';
SELECT o_clerk, sum(o_totalprice) FROM orders WHERE o_orderdate >= DATE '1997-01-01' GROUP BY 1 ORDER BY 2 DESC LIMIT 10;
SELECT c_mktsegment, count(*), avg(c_acctbal) FROM customer GROUP BY 1 ORDER BY 1;
SELECT n_name, sum(o_totalprice)
FROM orders JOIN customer ON c_custkey = o_custkey JOIN nation ON n_nationkey = c_nationkey
WHERE o_orderdate >= DATE '1997-01-01' GROUP BY 1 ORDER BY 2 DESC;
SELECT l_shipmode, sum(l_extendedprice * (1 - l_discount)) FROM lineitem
WHERE l_shipdate >= DATE '1997-01-01' GROUP BY 1 ORDER BY 1;
SELECT l_returnflag, l_linestatus, count(*), sum(l_quantity) FROM lineitem GROUP BY 1, 2 ORDER BY 1, 2;
SELECT extract(year FROM l_shipdate), count(*) FILTER (WHERE l_receiptdate > l_commitdate), count(*) FROM lineitem
WHERE l_shipdate >= DATE '1997-01-01' GROUP BY 1 ORDER BY 1;
