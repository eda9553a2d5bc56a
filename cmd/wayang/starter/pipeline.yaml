# Checks an export of orders, sets the bad ones aside, and writes the revenue of each city.
#
#   wayang test pipeline.yaml
#   wayang run pipeline.yaml --report report.json
version: 1

params:
  since: 2026-01-01 # change it with --set since=2026-03-02, or --set since=yesterday

# To read or write a database, name it here. Its tables are then shop.NAME, in the steps table and write_table.
# platforms:
#   shop: ${env.SHOP_URL}

datasets:
  customers:
    - read: data/customers.csv
    - assert: {unique: id, not_null: city}

  orders:
    - read: data/orders.csv
    - filter: placed >= :since
    - assert:
        that: amount > 0
        accepted: {status: [paid, refunded]}
        references: {customer_id: customers.id}
        else:
          - write: out/rejected.csv

  revenue:
    - from: orders
    - filter: status = 'paid'
    - join: {with: customers, on: customer_id = customers.id}
    - aggregate:
        by: [city]
        values:
          orders: count(*)
          total: sum(amount)
    - sort: total desc
    - write: out/revenue.csv
    - print: {}
