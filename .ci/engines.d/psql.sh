# shellcheck shell=bash
# psql 15, which the tests point at our own PostgreSQL listener. Its URL is the program's path.

major=15

engine_start() {
	url=/usr/lib/postgresql/$major/bin/psql
	[[ -x $url ]] || url=$tools/postgres-$major/bin/psql
	[[ -x $url ]] || conda_install "$tools/postgres-$major" "postgresql=$major"
}

engine_running() { [[ -x $(<"$dir/url") ]]; }

engine_stop() { :; }
