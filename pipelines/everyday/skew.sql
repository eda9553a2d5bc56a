-- name: largest_payers
SELECT user_id, count(*), sum(amount) AS total FROM payments GROUP BY user_id ORDER BY total DESC, user_id LIMIT 10;

-- name: join_to_users
SELECT home, state, sum(amount) FROM payments JOIN users USING (user_id) GROUP BY home, state;

-- name: left_join_from_users
SELECT plan, count(*), count(payment_id) FROM users LEFT JOIN payments USING (user_id) GROUP BY plan;

-- name: distinct_payers
SELECT merchant, count(DISTINCT user_id) AS payers FROM payments GROUP BY 1 ORDER BY payers DESC, merchant LIMIT 10;

-- name: running_balance
SELECT max(balance), count(*) FILTER (WHERE balance > 1000)
FROM (SELECT sum(amount) OVER (PARTITION BY user_id ORDER BY day, payment_id) AS balance FROM payments) AS p;

-- name: above_own_average
SELECT count(*) FROM payments p WHERE amount > (SELECT 2 * avg(amount) FROM payments q WHERE q.merchant = p.merchant);

-- name: deciles
SELECT decile, min(amount), max(amount)
FROM (SELECT amount, ntile(10) OVER (ORDER BY amount) AS decile FROM payments) AS p GROUP BY decile;

-- name: share_of_day
SELECT count(*) FROM (SELECT amount, sum(amount) OVER (PARTITION BY day) AS total FROM payments) AS p
WHERE amount * 10000 > total;

-- name: duplicates
SELECT count(*), sum(n) FROM (SELECT count(*) AS n FROM payments GROUP BY user_id, merchant, day HAVING count(*) > 1) AS d;

-- name: lists_of_states
SELECT max(length(states))
FROM (SELECT string_agg(state, ',' ORDER BY payment_id) AS states FROM payments GROUP BY merchant) AS m;

-- name: reconcile
SELECT count(*), count(paid), count(earned)
FROM (SELECT user_id, sum(amount) AS paid FROM payments GROUP BY 1) AS p
FULL JOIN (SELECT user_id, sum(revenue) AS earned FROM events GROUP BY 1) AS e USING (user_id);

-- name: invitations
SELECT a.plan, b.plan, count(*) FROM users a JOIN users b ON a.invited_by = b.user_id GROUP BY 1, 2;
