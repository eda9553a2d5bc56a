# shellcheck shell=bash
# MySQL 8.4. Its case-insensitive collation and far time zone expose any statement that leans on a default.
# As shipped, it has a certificate of its own and refuses LOAD DATA LOCAL.

version=8.4.2
mysqld=$tools/mysql-$version/bin/mysqld

engine_start() {
	[[ -x $mysqld ]] || conda_install "$tools/mysql-$version" "mysql-server=$version"

	local password port
	password=$(random_secret)
	port=$(kernel_port)
	(umask 077 && cat >"$dir/init.sql") <<-SQL
		DROP USER root@localhost;
		CREATE DATABASE wayang;
		CREATE USER wayang IDENTIFIED BY '$password';
		GRANT ALL ON *.* TO wayang WITH GRANT OPTION;
	SQL
	local options=(--no-defaults "--user=$(id -un)" "--datadir=$dir/data" "--tmpdir=$dir" --skip-log-bin
		--character-set-server=utf8mb4 --innodb-buffer-pool-size=512M --innodb-doublewrite=OFF --innodb-flush-method=nosync
		--innodb-flush-log-at-trx-commit=0 --performance-schema=OFF)
	"$mysqld" "${options[@]}" --initialize-insecure "--init-file=$dir/init.sql" 2>"$dir/initialize.log"
	daemon_start "$mysqld" "${options[@]}" --bind-address=127.0.0.1 "--port=$port" "--socket=$dir/socket" \
		--mysqlx=OFF --max-connections=300 --default-time-zone=+12:45
	daemon_await grep -qs 'ready for connections' "$dir/server.log"
	url="mysql://wayang:$password@127.0.0.1:$port/wayang"
}

engine_running() { daemon_running; }

engine_stop() { daemon_stop; }
