-- name: one_field
SELECT body::JSON ->> 'level' AS level, count(*) FROM messages GROUP BY 1;

-- name: nested_fields
SELECT body::JSON -> 'user' ->> 'country' AS country, avg((body::JSON ->> 'millis')::INT) FROM messages GROUP BY 1;

-- name: filter_and_element
SELECT body::JSON -> 'tags' ->> 0 AS tag, count(*) FROM messages WHERE (body::JSON ->> 'level') = 'error' GROUP BY 1;

-- name: search_in_text
SELECT count(*) FROM messages WHERE body LIKE '%guitar-lamp%';

-- name: lines_by_service
SELECT service, count(*), max(millis) FROM requests GROUP BY service;

-- name: lines_nested
SELECT r.client.country, count(DISTINCT r.client.id) FROM requests r WHERE path LIKE '%/blog/%' GROUP BY 1;

-- name: struct_field
SELECT b.buyer.address.country, count(*) FROM baskets b GROUP BY 1;

-- name: unnest_structs
SELECT (line).item, sum((line).quantity * (line).cents) AS cents
FROM (SELECT unnest(lines) AS line FROM baskets) AS l GROUP BY 1 ORDER BY cents DESC, 1 LIMIT 10;

-- name: unnest_texts
SELECT tag, count(*) FROM (SELECT unnest(tags) AS tag FROM baskets) AS t GROUP BY tag;

-- name: list_contains
SELECT array_length(lines, 1) AS size, count(*) FROM baskets WHERE 'coffee' = ANY (tags) GROUP BY 1;
