# shellcheck shell=bash
# A Python with the database clients that the tests point at our own listeners. Its URL is the program's path.

packages=(
	'psycopg[binary]==3.3.11' psycopg2-binary==2.9.13 sqlalchemy==2.1.10 pandas==3.1.2 asyncpg==0.32.0 pyodbc==5.5.0
	adbc-driver-postgresql==1.13.0 nanoarrow==0.8.0 pymysql==1.2.4
)
venv=$tools/psycopg-$(cksum <<<"${packages[*]}" | cut -d' ' -f1)

engine_start() {
	url=$venv/bin/python
	[[ -f $venv/installed ]] || {
		python3 -m venv "$venv" && "$venv/bin/pip" install -q --no-compile "${packages[@]}" && touch "$venv/installed"
	}
}

engine_running() { [[ -x $(<"$dir/url") ]]; }

engine_stop() { :; }
