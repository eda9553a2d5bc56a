# shellcheck shell=bash
# MariaDB, in Debian's version. Its case-insensitive collation, far time zone and odd sql_mode expose any statement
# that leans on a default. As shipped, it has no certificate and allows LOAD DATA LOCAL.

mariadbd=/usr/sbin/mariadbd

engine_start() {
	[[ -x $mariadbd ]] || apt_install mariadb-server-core

	local password port
	password=$(random_secret)
	port=$(kernel_port)
	(umask 077 && cat >"$dir/init.sql") <<-SQL
		DELETE FROM mysql.global_priv WHERE user IN ('', 'root');
		FLUSH PRIVILEGES;
		CREATE DATABASE wayang;
		CREATE USER wayang IDENTIFIED BY '$password';
		GRANT ALL ON *.* TO wayang WITH GRANT OPTION;
	SQL
	local options=(--no-defaults "--user=$(id -un)" "--datadir=$dir/data" "--tmpdir=$dir"
		--innodb-buffer-pool-size=256M --innodb-doublewrite=OFF --innodb-flush-log-at-trx-commit=0 --debug-no-sync)
	mariadb-install-db "${options[@]}" --skip-test-db >"$dir/initialize.log" 2>&1
	daemon_start "$mariadbd" "${options[@]}" "--init-file=$dir/init.sql" --bind-address=127.0.0.1 "--port=$port" \
		"--socket=$dir/socket" --max-connections=300 --character-set-server=latin1 --default-time-zone=-11:30 \
		--sql-mode=EMPTY_STRING_IS_NULL,HIGH_NOT_PRECEDENCE,PAD_CHAR_TO_FULL_LENGTH,REAL_AS_FLOAT
	daemon_await grep -qs 'ready for connections' "$dir/server.log"
	url="mysql://wayang:$password@127.0.0.1:$port/wayang"
}

engine_running() { daemon_running; }

engine_stop() { daemon_stop; }
