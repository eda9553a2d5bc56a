# Stands in for the shop: it makes the database that nightly.yaml reads.
version: 1
params:
  shop: sqlite:shop.db
platforms:
  shop: ${shop}
datasets:
  orders:
    - values:
        columns: [id, day, status, currency, amount, updated_at]
        types: {id: bigint, amount: "decimal(12,2)", updated_at: timestamptz}
        rows:
          - [1, 2026-03-01, paid, EUR, 19.90, 2026-03-01 09:12]
          - [2, 2026-03-01, placed, USD, 50.00, 2026-03-01 14:40]
          - [3, 2026-03-01, placed, GBP, 42.50, 2026-03-01 21:05]
    - write_table: {table: shop.orders, mode: upsert, key: [id]}
