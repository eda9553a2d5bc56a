# shellcheck shell=bash
# node-postgres, which the tests point at our own listener. Its URL is the folder for NODE_PATH.

version=8.23.1
prefix=$tools/node-postgres-$version

engine_start() {
	url=$prefix/node_modules
	[[ -d $url/pg ]] || npm install --silent --no-audit --no-fund --prefix "$prefix" "pg@$version"
}

engine_running() { [[ -d $(<"$dir/url") ]]; }

engine_stop() { :; }
