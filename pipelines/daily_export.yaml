# Checks one day's export of orders, and loads it into a folder of Parquet files with a partition for each day.
# Running a day again replaces that day alone. If a check fails, nothing is written.
#
#   wayang run pipelines/daily_export.yaml --set day=2026-03-02
version: 1

params:
  day: {type: date, default: 2026-03-01}

datasets:
  products:
    - read: data/products.csv
    - assert: {unique: sku, that: price > 0}

  orders:
    - read:
        path: data/incoming/${day}.csv
        types: {id: bigint, customer_id: bigint, quantity: integer, placed_at: timestamp}
    - derive:
        day: CAST(placed_at AS date)
    - assert:
        that:
          - day = :day
          - quantity > 0
        not_null: [id, customer_id]
        unique: [id]
        min_rows: 1
    - join: {with: products, using: sku, kind: left}
    - assert:
        not_null: price
        message: an order is for a product that is not in the price list
    - select: [day, id, customer_id, sku, quantity, quantity * price AS amount]
    - write: {path: out/orders, format: parquet, partition_by: [day]}

  summary:
    - from: orders
    - aggregate:
        by: [day]
        values:
          orders: count(*)
          revenue: sum(amount)
    - print: {}
