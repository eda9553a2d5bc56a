version: 1
platforms:
  db: sqlite:mart.db
datasets:
  orders:
    - read: orders.csv
    - incremental: {cursor: at}
    - write: {path: lake, format: csv, mode: append}
    - write_table: {table: db.orders, mode: append}
  logs:
    - read: logs
    - incremental: {}
    - write: {path: new.csv, mode: replace}
  versions:
    - read: delta
    - incremental: {}
    - write_table: {table: db.versions, mode: append}
