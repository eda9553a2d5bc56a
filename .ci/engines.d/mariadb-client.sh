# shellcheck shell=bash disable=SC2034,SC2154
# MariaDB's command-line client, which the tests point at our own MySQL listener. Its "URL" is its path.

engine_start() {
	command -v mariadb >/dev/null || apt_install mariadb-client-core
	url=$(command -v mariadb)
}

engine_stop() { :; }
