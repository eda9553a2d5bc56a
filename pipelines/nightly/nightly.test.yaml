version: 1
tests:
  converts each order to euros:
    given:
      rates: [{currency: EUR, eur: 1}, {currency: USD, eur: 0.915}]
      shop.orders:
        - {id: 1, day: 2026-03-01, status: paid, currency: USD, amount: 10.10, updated_at: 2026-03-01 09:00}
        - {id: 2, day: 2026-03-01, status: placed, currency: EUR, amount: 5, updated_at: 2026-03-01 09:30}
    expect:
      sales: [{id: 1, amount_eur: 9.24}, {id: 2, amount_eur: 5}]

  stops at a currency without a rate:
    only: sales
    given:
      rates: [{currency: EUR, eur: 1}]
      shop.orders:
        - {id: 1, day: 2026-03-01, status: paid, currency: CHF, amount: 10, updated_at: 2026-03-01 09:00}
    fails: currency

  leaves out a visit without a page:
    given:
      visits: [{at: 2026-03-01 08:00, page: /tea}, {at: 2026-03-01 08:01}]
    expect:
      visits: [{page: /tea}]
