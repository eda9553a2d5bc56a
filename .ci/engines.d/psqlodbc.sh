# shellcheck shell=bash
# psqlODBC 13, the driver that Excel uses, with unixODBC. Its URL is the path of the driver's library.

driver() { compgen -G '/usr/lib/*/odbc/psqlodbcw.so'; }

engine_start() {
	driver >/dev/null || apt_install 'odbc-postgresql=1:13.02.*' libodbc2
	url=$(driver)
}

engine_running() { [[ -f $(<"$dir/url") ]]; }

engine_stop() { :; }
