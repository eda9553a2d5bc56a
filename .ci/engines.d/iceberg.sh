# shellcheck shell=bash
# An Iceberg REST catalog: the servlet of Iceberg's Java library, over a warehouse on this machine's disk.

version=1.12.0
jars=$tools/iceberg-$version

engine_start() {
	maven_jars "$jars" "org.apache.iceberg:iceberg-core:$version"{,:tests} "org.apache.iceberg:iceberg-api:$version"{,:tests} \
		org.eclipse.jetty.ee10:jetty-ee10-servlet:12.1.15 org.xerial:sqlite-jdbc:3.54.1.0 \
		org.apache.hadoop:hadoop-client-{api,runtime}:3.4.2 org.assertj:assertj-core:3.27.3

	daemon_start java -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "-Djava.io.tmpdir=$dir" -cp "$jars/*" \
		"$engines/IcebergCatalog.java" "$dir"
	daemon_await test -s "$dir/port"
	url="iceberg+http://127.0.0.1:$(<"$dir/port")"
}

engine_running() { daemon_running; }

engine_stop() { daemon_stop; }
