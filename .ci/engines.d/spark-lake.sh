# shellcheck shell=bash
# Spark with the libraries of Iceberg and Delta, as a peer that writes and reads their tables. It has no server: the
# one test that needs it starts a JVM, and the URL is that JVM's class path.

version=4.1.2
prefix=$tools/spark-$version
jars=$tools/spark-lake-1.12.0-4.4.0

engine_start() {
	[[ -d $prefix ]] || conda_install "$prefix" --no-deps "pyspark=$version"
	maven_jars "$jars" org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0 io.delta:delta-spark_4.1_2.13:4.4.0
	url="$(find "$prefix" -type d -path '*/pyspark/jars' -print -quit)/*:$jars/*"
}

engine_stop() { :; }
