# Each test runs the pipeline on the rows under given, in place of its sources. Nothing is written.
version: 1

tests:
  counts only paid orders:
    given:
      customers: [{id: 1, city: Bonn}]
      orders:
        - {id: 1, customer_id: 1, placed: 2026-03-01, status: paid, amount: 10.50}
        - {id: 2, customer_id: 1, placed: 2026-03-01, status: paid, amount: 2}
        - {id: 3, customer_id: 1, placed: 2026-03-01, status: refunded, amount: 99}
    expect:
      revenue: [{city: Bonn, orders: 2, total: 12.50}]

  sets bad orders aside:
    given:
      customers: data/customers.csv
      orders:
        - {id: 1, customer_id: 404, placed: 2026-03-01, status: paid, amount: 5}
    expect:
      revenue: []
      out/rejected.csv: [{id: 1, failed_checks: customer_id must be in customers.id}]

  stops at a repeated customer:
    only: customers
    given:
      customers: [{id: 1, city: Bonn}, {id: 1, city: Lyon}]
    fails: id must be unique
