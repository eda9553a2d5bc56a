SELECT current_setting('server_version_num')::int / 10000 AS major,
  (SELECT extversion FROM pg_extension WHERE extname = 'timescaledb')

SELECT schema_name FROM information_schema.schemata WHERE schema_name NOT IN ('information_schema', 'pg_catalog', 'pg_toast')

-- It leaves out the schema of a table that is on the search path.
SELECT CASE WHEN quote_ident(table_schema) IN (
    SELECT CASE WHEN trim(path[i]) = '"$user"' THEN user ELSE trim(path[i]) END
    FROM generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
      array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS i,
      string_to_array(current_setting('search_path'), ',') path)
  THEN '' ELSE quote_ident(table_schema) || '.' END || quote_ident(table_name) AS "table"
FROM information_schema.tables WHERE quote_ident(table_schema) NOT IN ('information_schema', 'pg_catalog')

SELECT quote_ident(column_name) AS "column", data_type FROM information_schema.columns
WHERE CASE WHEN array_length(parse_ident('shop.customers'), 1) = 2
  THEN quote_ident(table_schema) = (parse_ident('shop.customers'))[1] AND table_name = (parse_ident('shop.customers'))[2]
  ELSE quote_ident(table_name) = 'shop.customers' AND table_schema IN (SELECT unnest(current_schemas(false))) END
