version: "2"
run:
  build-tags: [duckdb]
linters:
  default: standard
  enable: [errorlint, misspell, nilerr, revive, unconvert]
  settings:
    misspell:
      ignore-rules: [taht] # a time zone
  exclusions:
    presets: [std-error-handling]
    rules:
      - {text: ST1005, source: '"(Spark|Flink|Iceberg)\b'} # a message may start with an engine's name
formatters:
  enable: [gofmt]
