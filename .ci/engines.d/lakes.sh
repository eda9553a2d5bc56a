# shellcheck shell=bash
# A Python with deltalake and pyiceberg, which read the tables that we write, and write tables for us to read. Its URL
# is the program's path.

venv=$tools/lakes-1.6-0.12

engine_start() {
	url=$venv/bin/python
	compgen -G "$venv/lib/*/site-packages/pyiceberg" >/dev/null || {
		python3 -m venv "$venv" &&
			"$venv/bin/pip" install -q 'deltalake==1.6.*' 'pyiceberg[pyarrow,pyiceberg-core,sql-sqlite]==0.12.*'
	}
}

engine_running() { [[ -x $(<"$dir/url") ]]; }

engine_stop() { :; }
