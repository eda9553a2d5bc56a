-- name: few_of_many_columns
SELECT t7, avg(x3), sum(n12) FROM features WHERE b5 GROUP BY t7;

-- name: many_aggregates
SELECT sum(n1), sum(n2), sum(n3), sum(n4), sum(n5), sum(n6), sum(n7), sum(n8), avg(x1), avg(x2), avg(x3), avg(x4),
       stddev(x5), stddev(x6), min(x7), max(x8), min(t1), max(t2), count(DISTINCT t3), count(*) FILTER (WHERE b1)
FROM features;

-- name: first_rows
SELECT * FROM features WHERE id < 20;

-- name: top_wide_rows
SELECT * FROM features ORDER BY x9 DESC, id LIMIT 10;

-- name: score
SELECT count(*) FROM features WHERE 1 / (1 + exp(-(0.3 * x1 - 1.2 * x2 + 0.7 * x3 * x4 + sqrt(x5) - n1 / 1000.0))) > 0.6;

-- name: distinct_rows
SELECT count(*) FROM (SELECT DISTINCT t1, t2, t3, t4, b1, b2, n1 / 100 FROM features) AS d;

-- name: one_row_group_totals
SELECT warehouse, sum(units * price), count(*) FROM stock GROUP BY warehouse;

-- name: one_row_group_search
SELECT count(*), max(sku) FROM stock WHERE sku LIKE 'SKU-A%F' AND units > 10;

-- name: sort_by_text
SELECT sku, price FROM stock ORDER BY sku, item_id LIMIT 10 OFFSET 1000000;

-- name: csv_totals
SELECT store, sum(quantity * cents) FROM sales GROUP BY store;

-- name: csv_cube
SELECT extract(month FROM day) AS month, product, sum(quantity) FROM sales GROUP BY CUBE (extract(month FROM day), product);

-- name: email_domains
SELECT upper(split_part(email, '@', 2)) AS domain, count(*), avg(length(email)) FROM users GROUP BY 1;
