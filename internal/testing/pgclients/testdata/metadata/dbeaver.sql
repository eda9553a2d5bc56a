SELECT current_schema(), session_user

-- except: datname datfrozenxid datminmxid
SELECT d.oid, d.* FROM pg_catalog.pg_database d WHERE datallowconn AND NOT datistemplate AND datname = current_database()

SELECT name, setting FROM (SELECT * FROM pg_catalog.pg_settings) s WHERE name = 'standard_conforming_strings'

-- except: nspacl
SELECT n.oid, n.*, description FROM pg_catalog.pg_namespace n
  LEFT OUTER JOIN pg_catalog.pg_description ON objoid = n.oid AND objsubid = 0 AND classoid = 'pg_namespace'::regclass
WHERE nspname !~ '^pg_|^information' ORDER BY nspname

-- subset
-- except: typsubscript typmodin typmodout typanalyze typreceive typsend
SELECT t.oid, t.*, relkind, format_type(nullif(t.typbasetype, 0), t.typtypmod) FROM pg_catalog.pg_type t
  LEFT OUTER JOIN pg_catalog.pg_type e ON e.oid = t.typelem LEFT OUTER JOIN pg_catalog.pg_class c ON c.oid = t.typrelid
WHERE (relkind IS NULL OR relkind = 'c') AND (e.typcategory IS NULL OR e.typcategory <> 'C')

-- except: reltype relfilenode reltoastrelid relnatts relhasrules relfrozenxid relminmxid relacl
SELECT c.oid, c.*, pg_catalog.pg_get_expr(relpartbound, c.oid), pg_catalog.pg_get_partkeydef(c.oid) FROM pg_catalog.pg_class c
WHERE relnamespace = 'fs'::regnamespace AND relkind NOT IN ('i', 'I', 'c')

-- except: attndims
SELECT relname, a.*, pg_catalog.pg_get_expr(adbin, adrelid, true), description, p.objid FROM pg_catalog.pg_attribute a
  JOIN pg_catalog.pg_class c ON c.oid = attrelid LEFT JOIN pg_catalog.pg_attrdef ON adrelid = attrelid AND adnum = attnum
  LEFT JOIN pg_catalog.pg_description ON objoid = c.oid AND pg_description.objsubid = attnum
  LEFT JOIN pg_depend p ON refobjid = attrelid AND refobjsubid = attnum AND deptype = 'i' AND classid = refclassid
WHERE NOT attisdropped AND attnum > 0 AND c.oid IN ('orders'::regclass, 'customers'::regclass)

SELECT k.oid, k.*, CASE WHEN contype = 'c' THEN "substring"(pg_get_constraintdef(k.oid), 7) END AS source
FROM pg_catalog.pg_constraint k JOIN pg_catalog.pg_class c ON c.oid = conrelid WHERE relnamespace = 'fs'::regnamespace

SELECT i.*, indkey AS keys, pg_catalog.pg_relation_size(indexrelid), pg_catalog.pg_stat_get_numscans(indexrelid)
FROM pg_catalog.pg_index i WHERE indrelid = 'orders'::regclass

SELECT t.oid, t.*, pronamespace FROM pg_catalog.pg_trigger t JOIN pg_catalog.pg_proc p ON p.oid = tgfoid WHERE NOT tgisinternal

SELECT r.*, pg_get_ruledef(r.oid) FROM pg_rewrite r WHERE ev_class = 'orders'::regclass AND rulename <> '_RETURN'::name

SELECT p.oid, p.* FROM pg_catalog.pg_proc p WHERE pronamespace = 'fs'::regnamespace

SELECT c.* FROM pg_catalog.pg_collation c WHERE oid < 1000
