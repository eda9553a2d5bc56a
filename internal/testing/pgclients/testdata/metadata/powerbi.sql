-- Npgsql, on connecting, lists the types. It tells an array by the function that receives it.
-- subset
SELECT n.nspname, t.typname, t.oid, t.typrelid, t.typbasetype, t.typnotnull,
  CASE WHEN p.proname = 'array_recv' THEN 'a' ELSE t.typtype END AS kind,
  CASE WHEN p.proname = 'array_recv' THEN t.typelem WHEN t.typtype = 'r' THEN rngsubtype
    WHEN t.typtype = 'm' THEN (SELECT rngtypid FROM pg_range WHERE rngmultitypid = t.oid) ELSE 0 END AS element,
  CASE WHEN p.proname IN ('array_recv', 'oidvectorrecv') THEN 3 /* after their elements */ ELSE 0 END AS turn
FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace JOIN pg_proc p ON p.oid = t.typreceive
  LEFT JOIN pg_class c ON c.oid = t.typrelid
  LEFT JOIN pg_type e ON e.oid = t.typelem LEFT JOIN pg_class ec ON ec.oid = e.typrelid
  LEFT JOIN pg_range ON pg_range.rngtypid = t.oid
WHERE t.typtype IN ('b', 'r', 'e', 'd') OR t.typtype = 'c' AND c.relkind = 'c' OR t.typname IN ('record', 'void')
  OR p.proname = 'array_recv' AND (e.typname = 'record' OR ec.relkind = 'c')
ORDER BY turn

SELECT t.oid, attname, atttypid FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
  JOIN pg_class c ON c.oid = t.typrelid JOIN pg_attribute a ON a.attrelid = t.typrelid
WHERE t.typtype = 'c' AND c.relkind = 'c' AND attnum > 0 AND NOT attisdropped ORDER BY t.oid, attnum

SELECT pg_type.oid, enumlabel FROM pg_type JOIN pg_enum ON enumtypid = pg_type.oid ORDER BY oid, enumsortorder

-- Power BI itself reads information_schema.
SELECT character_set_name, current_setting('max_index_keys') FROM INFORMATION_SCHEMA.character_sets

SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE FROM INFORMATION_SCHEMA.tables
WHERE TABLE_SCHEMA NOT IN ('pg_catalog', 'information_schema') ORDER BY 1, 2

SELECT COLUMN_NAME, ORDINAL_POSITION, IS_NULLABLE,
  CASE WHEN data_type LIKE '%unsigned%' THEN DATA_TYPE || ' unsigned' ELSE DATA_TYPE END AS DATA_TYPE
FROM INFORMATION_SCHEMA.columns WHERE TABLE_SCHEMA = 'shop.archive' AND TABLE_NAME = 'customers' ORDER BY ORDINAL_POSITION

SELECT parent.COLUMN_NAME, child.TABLE_NAME, r.CONSTRAINT_SCHEMA || '_' || r.CONSTRAINT_NAME AS KEY_NAME
FROM (SELECT DISTINCT constraint_catalog, constraint_schema, constraint_name, unique_constraint_schema, unique_constraint_name
    FROM INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS) r
  JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE child USING (constraint_schema, constraint_name)
  JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE parent
    ON parent.CONSTRAINT_SCHEMA = r.UNIQUE_CONSTRAINT_SCHEMA AND parent.CONSTRAINT_NAME = r.UNIQUE_CONSTRAINT_NAME
WHERE parent.TABLE_NAME = 'orders' AND parent.ORDINAL_POSITION = child.ORDINAL_POSITION ORDER BY KEY_NAME

SELECT k.COLUMN_NAME, k.ORDINAL_POSITION, c.CONSTRAINT_TYPE FROM INFORMATION_SCHEMA.table_constraints c
  JOIN INFORMATION_SCHEMA.key_column_usage k USING (constraint_schema, constraint_name, table_schema, table_name)
WHERE TABLE_NAME = 'orders' AND c.CONSTRAINT_TYPE IN ('PRIMARY KEY', 'UNIQUE')
