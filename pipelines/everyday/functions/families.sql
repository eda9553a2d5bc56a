-- name: numeric_quotient
SELECT sum(round(bytes * 1.0 / (status + 1), 2))::DOUBLE > 0 FROM events;

-- name: integer_math
SELECT sum(gcd(bytes, status) + (ip >> 8 & 255)) FROM events;

-- name: hyperbolic
SELECT round(sum(tanh(duration_ms / 500) + asinh(duration_ms))) FROM events;

-- name: translate_and_hex
SELECT sum(length(translate(session_id, 'abc', 'xy')) + length(to_hex(ip))) FROM events;

-- name: concatenation
SELECT sum(length(concat_ws('/', country, status, bytes))) FROM events;

-- name: formatting
SELECT max(strftime(ts, '%d %b %Y %H:%M')) FROM events;

-- name: parsing
SELECT max(strptime('2026-01-' || 10 + ip % 20 || ' 10:' || 10 + bytes % 50, '%Y-%m-%d %H:%M')) FROM events;

-- name: buckets
SELECT count(DISTINCT time_bucket(INTERVAL '15 minutes', ts)),
       sum(date_diff('day', TIMESTAMP '2026-01-01', ts)) FROM events;

-- name: zones
SELECT sum(extract(hour FROM ts::TIMESTAMPTZ AT TIME ZONE 'Europe/Paris')) FROM events;

-- name: date_parts
SELECT sum(date_part('year', ts) + extract(dow FROM ts)), max(epoch(ts)) FROM events;

-- name: similar_to
SELECT count(*) FROM events WHERE session_id SIMILAR TO '[0-9a-f]{8}(a|b)[0-9a-f]*';

-- name: arrays
SELECT sum(array_position(ARRAY[bytes % 5, ip % 5, 0, 1, 2, 3, 4], user_id % 5)),
       count(*) FILTER (WHERE ARRAY[bytes % 9, ip % 9] && ARRAY[user_id % 9]) FROM events;

-- name: array_slices
SELECT sum(length(array_to_string((string_to_array(session_id, 'a'))[1:2], '-'))) FROM events;

-- name: uuids
SELECT max(session_id::UUID)::TEXT FROM events;

-- name: json_build
SELECT sum(length(to_json(ARRAY[bytes, ip])::TEXT)) FROM events;

-- name: json_field
SELECT body::JSON -> 'user' ->> 'country', count(*) FROM messages GROUP BY 1;

-- name: arg_max
SELECT country, arg_max(event_id, event_id % 1000003 * 10000000 + event_id), arg_min(ip, event_id) FROM events GROUP BY 1;

-- name: bit_aggregates
SELECT country, bit_or(bytes), bit_xor(ip) FROM events GROUP BY 1;

-- name: approximate
SELECT approx_count_distinct(user_id) > 0, approx_quantile(duration_ms, 0.9) > 0 FROM events;

-- name: ignore_nulls
SELECT round(sum(filled))
FROM (SELECT last_value(temperature IGNORE NULLS)
      OVER (PARTITION BY sensor ORDER BY ts) AS filled FROM readings) r;

-- name: frame_exclusion
SELECT sum(others)
FROM (SELECT sum(humidity)
      OVER (PARTITION BY sensor ORDER BY ts ROWS BETWEEN 2 PRECEDING AND 2 FOLLOWING EXCLUDE CURRENT ROW) AS others FROM readings) r;

-- name: json_containment
SELECT count(*) FROM messages WHERE body::JSONB @> '{"level": "error"}'
-- duckdb:
SELECT count(*) FROM messages WHERE json_contains(body, '{"level": "error"}');
