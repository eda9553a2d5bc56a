SHOW timezone

SELECT nspname, typname FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace
WHERE t.oid IN (SELECT DISTINCT enumtypid FROM pg_enum)

-- except: rows
SELECT "n"."nspname" AS "schema", "c"."relname" AS "name", "d"."description", NULLIF("s"."n_live_tup", 0) AS "rows",
  CASE "c"."relkind" WHEN 'r' THEN 'TABLE' WHEN 'v' THEN 'VIEW' ELSE NULL END AS "type"
FROM "pg_catalog"."pg_class" AS "c" INNER JOIN "pg_catalog"."pg_namespace" AS "n" ON "c"."relnamespace" = "n"."oid"
  LEFT JOIN "pg_catalog"."pg_description" AS "d" ON "d"."objoid" = "c"."oid" AND "d"."classoid" = 'pg_class'::regclass
  LEFT JOIN "pg_stat_user_tables" AS "s" ON "s"."schemaname" = "n"."nspname" AND "s"."relname" = "c"."relname"
WHERE "n"."nspname" !~ '^pg_' AND "n"."nspname" <> 'information_schema' ORDER BY "type" ASC, "schema" ASC

WITH readable AS (
  SELECT NULL AS role, schemaname AS schema, name AS table,
    pg_catalog.has_any_column_privilege(current_user, '"' || schemaname || '"."' || name || '"', 'select') AS select
  FROM (SELECT schemaname, tablename AS name FROM pg_catalog.pg_tables UNION SELECT schemaname, viewname FROM pg_views
    UNION SELECT schemaname, matviewname FROM pg_matviews) t
  WHERE schemaname !~ '^pg_|^information' AND pg_catalog.has_schema_privilege(current_user, schemaname, 'usage'))
SELECT t.* FROM readable t

SELECT c.table_name, c.column_name, FORMAT('%s', c.udt_name) AS "database-type", c.ordinal_position - 1 AS "position",
  k.column_name IS NOT NULL AS "pk?", c.is_identity <> 'NO' OR c.is_generated = 'ALWAYS' AS "computed", column_default,
  COL_DESCRIPTION(CAST(CAST(FORMAT('%I.%I', CAST(c.table_schema AS TEXT), c.table_name) AS REGCLASS) AS OID), c.ordinal_position)
FROM information_schema.columns c LEFT JOIN (
    SELECT u.* FROM information_schema.table_constraints t JOIN information_schema.key_column_usage u USING (constraint_name)
    WHERE t.constraint_type = 'PRIMARY KEY') k ON k.table_name = c.table_name AND k.column_name = c.column_name
WHERE c.table_schema !~ '^information_schema|pg_' AND c.udt_schema IN ('public', 'pg_catalog')
UNION ALL
SELECT relname, attname, FORMAT('%s', typname), attnum - 1, FALSE, FALSE, NULL, COL_DESCRIPTION(c.oid, attnum)
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid WHERE relkind = 'm' AND attnum >= 1

SELECT child.relname, a.attname FROM pg_constraint k JOIN pg_class child ON child.oid = conrelid
  JOIN pg_attribute a ON a.attrelid = conrelid WHERE contype = 'f'::char AND a.attnum = ANY (conkey)

SELECT TRIM(BOTH '"' FROM PG_CATALOG.PG_GET_INDEXDEF(indexrelid, place, FALSE)) AS "field"
FROM (SELECT indexrelid, (INFORMATION_SCHEMA._PG_EXPANDARRAY(indkey)).n AS place FROM pg_index JOIN pg_class c ON c.oid = indrelid
  WHERE PG_CATALOG.PG_GET_EXPR(indpred, indrelid) IS NULL AND relname = 'orders') i WHERE place = 1
