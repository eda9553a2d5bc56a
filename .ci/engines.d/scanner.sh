# shellcheck shell=bash
# A Python with DuckDB and its PostgreSQL and MySQL scanners, the peer for work across engines. Its URL is the program's path.

version=1.5.5
venv=$tools/scanner-$version

engine_start() {
	url=$venv/bin/python3
	compgen -G "$venv/lib/*/site-packages/duckdb_extension_mysql_scanner" >/dev/null || {
		python3 -m venv "$venv"
		"$venv/bin/pip" install -q --no-compile "duckdb==$version" duckdb-extension-{postgres,mysql}"-scanner==$version"
	}
}

engine_running() { [[ -x $(<"$dir/url") ]]; }

engine_stop() { :; }
