SELECT nspname, relname, pg_get_userbyid(relowner), relhassubclass, description, conname, conkey
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace LEFT JOIN pg_description ON objoid = c.oid AND objsubid = 0
  LEFT JOIN pg_constraint ON conrelid = c.oid AND contype = 'p'
WHERE (relkind = 'r' OR relkind = 'f') AND NOT nspname LIKE E'pg\\_%' AND nspname::varchar LIKE E'fs'
  AND pg_get_userbyid(relowner)::varchar LIKE '%'

SELECT typname, typtype, typelem FROM pg_type WHERE oid::varchar LIKE '1009' AND typtype::varchar LIKE 'b' AND typelem != 0

SELECT a.conname FROM pg_constraint a JOIN pg_constraint b ON a.confrelid = b.conrelid AND a.confkey = b.conkey

SELECT attname, attnotnull = 'f' AS nullable, t.typname, e.typname AS element,
  information_schema._pg_numeric_precision(information_schema._pg_truetypid(a.*, t.*),
    information_schema._pg_truetypmod(a .*, t.*))::information_schema.cardinal_number AS digits,
  (SELECT count(1) FROM pg_type o WHERE o.typname = t.typname) > 1 AS twice, s.relname AS sequence,
  EXISTS (SELECT NULL FROM pg_constraint WHERE conrelid = c.oid AND attnum = ANY (conkey)) AS keyed
FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid JOIN pg_class c ON c.oid = attrelid LEFT JOIN pg_type e ON e.oid = t.typelem
  LEFT JOIN (pg_depend JOIN pg_class s ON s.oid = objid AND s.relkind = 'S' AND classid = 'pg_class'::regclass::oid)
    ON refobjid = attrelid AND refobjsubid = attnum
WHERE attnum > 0 AND attisdropped IS FALSE AND c.relname LIKE E'orders'
