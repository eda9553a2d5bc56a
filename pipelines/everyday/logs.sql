-- name: count_by_country
SELECT country, count(*), sum(bytes) FROM events GROUP BY country;

-- name: daily_active_users
SELECT ts::DATE AS day, count(DISTINCT user_id) FROM events GROUP BY 1;

-- name: error_rate_by_hour
SELECT extract(hour FROM ts) AS hour, count(*) FILTER (WHERE status >= 500), count(*) FROM events GROUP BY 1;

-- name: top_urls
SELECT url, count(*) AS views FROM events GROUP BY url ORDER BY views DESC, url LIMIT 20;

-- name: distinct_urls_and_sessions
SELECT count(DISTINCT url), count(DISTINCT session_id) FROM events;

-- name: longest_sessions
SELECT session_id, sum(bytes) AS total, max(ts) FROM events GROUP BY 1 ORDER BY total DESC, session_id LIMIT 10;

-- name: time_range
SELECT min(ts), max(ts), count(*) FROM events;

-- name: one_event
SELECT * FROM events WHERE event_id = 1234;

-- name: one_user
SELECT ts, kind, url FROM events WHERE user_id = 777 ORDER BY event_id LIMIT 100;

-- name: slowest_ten
SELECT * FROM events ORDER BY duration_ms DESC, event_id LIMIT 10;

-- name: latest_ten
SELECT * FROM events ORDER BY ts DESC, event_id DESC LIMIT 10;

-- name: one_week
SELECT device, count(*), avg(duration_ms) FROM events WHERE ts >= '2026-02-02' AND ts < '2026-02-09' GROUP BY device;

-- name: median_by_country
SELECT country, percentile_cont(0.5) WITHIN GROUP (ORDER BY duration_ms),
       percentile_cont(0.99) WITHIN GROUP (ORDER BY duration_ms)
FROM events GROUP BY country;

-- name: rollup
SELECT country, device, kind, count(*), sum(revenue) FROM events GROUP BY ROLLUP (country, device, kind);

-- name: browser_by_regexp
SELECT regexp_replace(user_agent, '^.*\) ([A-Za-z]+)/.*$', '\1') AS browser, count(*) FROM events GROUP BY 1;

-- name: referrer_hosts
SELECT split_part(referrer, '/', 3) AS host, count(*) FROM events WHERE referrer IS NOT NULL GROUP BY 1;

-- name: like
SELECT count(*), sum(bytes) FROM events WHERE url LIKE '%utm_source=coffee%';

-- name: ilike
SELECT kind, count(*) FROM events WHERE url ILIKE '%/cart/%' AND user_agent NOT ILIKE '%bot%' GROUP BY kind;

-- name: regexp_filter
SELECT count(*) FROM events WHERE url ~ '^.*/(garden|kitchen)-[a-z]+/[0-9]*7$';

-- name: casts_through_text
SELECT substr(ts::TEXT, 1, 7) AS month, max(length(bytes::TEXT)), sum(substr(status::TEXT, 1, 1)::INT)
FROM events GROUP BY 1;

-- name: histogram
SELECT floor(duration_ms / 100)::INT AS bucket, count(*) FROM events GROUP BY 1;

-- name: funnel
SELECT count(*), count(*) FILTER (WHERE carted), count(*) FILTER (WHERE carted AND bought)
FROM (SELECT bool_or(kind = 'add_to_cart') AS carted, bool_or(kind = 'purchase') AS bought
      FROM events GROUP BY user_id) AS users;

-- name: sessions_by_gap
SELECT count(*) FILTER (WHERE before IS NULL OR ts - before > INTERVAL '30 minutes')
FROM (SELECT ts, lag(ts) OVER (PARTITION BY user_id ORDER BY ts) AS before FROM events) AS steps;

-- name: latest_of_each_user
SELECT kind, count(*)
FROM (SELECT kind, row_number() OVER (PARTITION BY user_id ORDER BY ts DESC, event_id DESC) AS n FROM events) AS ranked
WHERE n = 1 GROUP BY kind;

-- name: top_pages_of_each_country
SELECT country, url, count(*) AS views FROM events GROUP BY country, url
QUALIFY row_number() OVER (PARTITION BY country ORDER BY count(*) DESC, url) <= 3;

-- name: revenue_by_plan
SELECT plan, count(*), sum(revenue) FROM events JOIN users USING (user_id) GROUP BY plan;

-- name: best_customers
SELECT u.user_id, email, home, sum(revenue) AS spent FROM events e JOIN users u ON e.user_id = u.user_id
WHERE kind = 'purchase' GROUP BY 1, 2, 3 ORDER BY spent DESC, 1 LIMIT 10;

-- name: retention
WITH weeks AS (SELECT DISTINCT user_id, date_trunc('week', ts)::DATE AS week FROM events),
     firsts AS (SELECT user_id, min(week) AS cohort FROM weeks GROUP BY 1)
SELECT cohort, (week - cohort) / 7 AS age, count(*) FROM weeks JOIN firsts USING (user_id) GROUP BY 1, 2;

-- name: users_who_never_bought
SELECT plan, count(*) FROM users u
WHERE NOT EXISTS (SELECT 1 FROM events e WHERE e.user_id = u.user_id AND kind = 'purchase') GROUP BY plan;

-- name: join_on_ip_range
SELECT provider, count(*) FROM events JOIN networks ON ip BETWEEN first_ip AND last_ip
WHERE status >= 500 GROUP BY provider;

-- name: join_on_time_window
SELECT campaign_id, count(*), sum(revenue) FROM events JOIN campaigns ON ts >= starts AND ts < ends
WHERE kind = 'purchase' GROUP BY campaign_id;

-- name: join_on_either_key
SELECT u.plan, count(*) FROM events e JOIN users u ON e.user_id = u.user_id OR e.user_id = u.invited_by
WHERE e.event_id < 1000 AND u.age < 25 GROUP BY u.plan;

-- name: users_of_both_devices
SELECT count(*) FROM (SELECT user_id FROM events WHERE device = 'mobile'
                      INTERSECT SELECT user_id FROM events WHERE device = 'tv') AS both_devices;
