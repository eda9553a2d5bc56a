-- except: table_catalog is_insertable_into
SELECT * FROM information_schema.tables WHERE table_schema IN ('fs', 'shop', 'shop.archive')

SELECT table_schema, table_name, column_name, ordinal_position, column_default, is_nullable, data_type,
  character_maximum_length, character_octet_length, numeric_precision, numeric_precision_radix, numeric_scale,
  datetime_precision, interval_type, collation_name, domain_name, udt_schema, udt_name, dtd_identifier,
  is_self_referencing, is_identity, identity_cycle, is_generated, generation_expression
FROM information_schema.columns WHERE table_schema IN ('fs', 'shop', 'shop.archive')

-- except: catalog_name
SELECT * FROM information_schema.schemata WHERE schema_name LIKE 'shop%'

SELECT * FROM pg_tables WHERE schemaname = 'fs'
