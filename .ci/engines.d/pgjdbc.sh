# shellcheck shell=bash
# PostgreSQL's JDBC driver, which the tests point at our own listener. Its URL is the jar's path.

version=42.7.13

engine_start() {
	maven_jars "$tools/pgjdbc-$version" "org.postgresql:postgresql:$version"
	url=$tools/pgjdbc-$version/postgresql-$version.jar
}

engine_running() { [[ -f $(<"$dir/url") ]]; }

engine_stop() { :; }
