package main

import (
	"github.com/wayang/wayang"
	"github.com/wayang/wayang/platforms/delta"
	"github.com/wayang/wayang/platforms/duckdb"
	"github.com/wayang/wayang/platforms/flink"
	"github.com/wayang/wayang/platforms/giraph"
	"github.com/wayang/wayang/platforms/iceberg"
	"github.com/wayang/wayang/platforms/kafka"
	"github.com/wayang/wayang/platforms/mysql"
	"github.com/wayang/wayang/platforms/postgres"
	"github.com/wayang/wayang/platforms/spark"
	"github.com/wayang/wayang/platforms/sqlite"
	"github.com/wayang/wayang/platforms/stores/azure"
	"github.com/wayang/wayang/platforms/stores/gcs"
	"github.com/wayang/wayang/platforms/stores/hdfs"
	"github.com/wayang/wayang/platforms/stores/s3"
	"github.com/wayang/wayang/platforms/stores/web"
	"github.com/wayang/wayang/platforms/tensorflow"
)

// plugins returns the openers of every URL scheme that the command knows.
func plugins() []wayang.Option {
	return []wayang.Option{
		wayang.WithOpener(postgres.Open, "postgres", "postgresql"),
		wayang.WithOpener(mysql.Open, "mysql"),
		wayang.WithOpener(sqlite.Open, "sqlite"),
		wayang.WithOpener(duckdb.Open, "duckdb"),
		wayang.WithOpener(tensorflow.Open, "tensorflow"),
		wayang.WithOpener(flink.Open, "flink"),
		wayang.WithOpener(spark.Open, "sc"),
		wayang.WithOpener(giraph.Open, "giraph"),
		wayang.WithOpener(iceberg.Open, iceberg.Schemes...),
		wayang.WithStore(s3.Open, "s3"),
		wayang.WithStore(gcs.Open, "gs"),
		wayang.WithStore(azure.Open, "azblob"),
		wayang.WithStore(hdfs.Open, "hdfs"),
		wayang.WithTableFormat(delta.Format),
		wayang.WithStore(web.Open, "https", "http"),
		wayang.WithTableFormat(iceberg.Format),
		wayang.WithConnector(kafka.New, "kafka"),
	}
}
