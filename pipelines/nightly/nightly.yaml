# Loads the changed orders, the new web logs and the finance team's exchange rates into a lake and a mart.
# It can be killed, repeated or started twice: each output gets every row once.
version: 1

params:
  shop: sqlite:shop.db # or postgres://user@host/shop
  mart: sqlite:mart.db

platforms:
  shop: ${shop}
  mart: ${mart}

datasets:
  rates:
    - read: {path: finance.xlsx, sheet: Rates, skip_rows: 2, types: {eur: "decimal(12,6)"}}
    - assert: {unique: currency, that: eur > 0}
    - write_table: {table: mart.rate_history, mode: history, key: [currency]}

  changed:
    - table: shop.orders
    - incremental: {cursor: updated_at}
    - assert:
        accepted: {status: [placed, paid, cancelled]}
        references: {currency: rates.currency}
    - write: {path: out/lake/orders, format: iceberg, partition_by: [day], mode: upsert, key: [id]}

  sales:
    - from: changed
    - join: {with: rates, using: currency}
    - select: [id, day, status, "round(amount * eur, 2) AS amount_eur"]
    - write_table: {table: mart.sales, mode: upsert, key: [id], delete_when: status = 'cancelled'}

  visits:
    - read: logs/*.jsonl
    - incremental: {}
    - assert:
        not_null: [at, page]
        else:
          - write: {path: out/lake/bad_visits, mode: append}
    - write: {path: out/lake/visits, mode: append}
