# shellcheck shell=bash
# A Python with DuckDB 2.0, the peer of the benchmarks, and with the other writers of the everyday suite's files. Its
# URL is the program's path.

version=2.0.0
venv=$tools/duckdb-python-$version

engine_start() {
	url=$venv/bin/python3
	[[ ! -e $venv/installed ]] || return 0
	python3 -m venv "$venv"
	"$venv/bin/pip" install -q --no-compile "duckdb==$version" pyarrow==27.0.0 py4j==0.10.9.9
	# The spark engine installs pyspark, which is too large to fetch twice.
	ln -sfn "$tools/spark-4.1.2/pyspark" "$(echo "$venv"/lib/*/site-packages)/pyspark"
	touch "$venv/installed"
}

engine_running() { [[ -x $(<"$dir/url") ]]; }

engine_stop() { :; }
