\l
\l+
\du
\du+
\dn+
\dt+
\dp orders
\d+ paid_orders
\sv paid_orders
\dx
\db
\dconfig search_path
\df int4in
