# shellcheck shell=bash
# PgBouncer in transaction mode, in front of the engine postgres. The database of its URL has a pool of 20. The
# databases pool1 and pool2 are the same one, with pools of one and two. It has the settings of a hosted one otherwise:
# it takes no unknown start-up parameter, keeps no prepared statements, and resets nothing between clients.

# Debian's package is only unpacked, since installing it would start a service.
prefix=$tools/pgbouncer

engine_start() {
	if [[ ! -x $prefix/usr/sbin/pgbouncer ]]; then
		apt_install libc-ares2 libevent-2.1-7
		(cd "$dir" && apt-get download -qq 'pgbouncer=1.18.*' && mkdir -p "$prefix" && dpkg -x pgbouncer_*.deb "$prefix")
	fi

	local pattern='://([^:]+):([^@]+)@[^:]+:([0-9]+)/'
	[[ $(start postgres) =~ $pattern ]] || fail "PostgreSQL did not start"
	local user=${BASH_REMATCH[1]} password=${BASH_REMATCH[2]} server="host=127.0.0.1 port=${BASH_REMATCH[3]}" port
	port=$(kernel_port)
	(umask 077 && echo "\"$user\" \"$password\"" >"$dir/users.txt")
	cat >"$dir/pgbouncer.ini" <<-CONF
		[databases]
		pool1 = $server dbname=postgres pool_size=1
		pool2 = $server dbname=postgres pool_size=2
		* = $server

		[pgbouncer]
		listen_addr = 127.0.0.1
		listen_port = $port
		unix_socket_dir =
		auth_type = scram-sha-256
		auth_file = $dir/users.txt
		pool_mode = transaction
		max_client_conn = 500
		server_idle_timeout = 30
	CONF
	if ((EUID == 0)); then # PgBouncer refuses to run as root
		echo "user = nobody" >>"$dir/pgbouncer.ini"
		chown -R nobody "$dir"
	fi
	daemon_start "$prefix/usr/sbin/pgbouncer" "$dir/pgbouncer.ini"
	daemon_await listening "$port"
	url="postgres://$user:$password@127.0.0.1:$port/postgres?sslmode=disable"
}

engine_running() { daemon_running; }

engine_stop() { daemon_stop; }
