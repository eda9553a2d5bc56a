package pgclients_test

import (
	"context"
	"errors"
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/jdbc"
	"github.com/wayang/wayang/platforms/postgres"
)

// files holds the rows of each Parquet file.
var files = map[string]string{
	"orders": `SELECT id::bigint, customer::integer, quantity::smallint, amount::numeric(12, 2), rate::float8,
			weight::real, paid, note::text, day::date, placed::timestamp, shipped::timestamptz,
			tags::text[], receipt::bytea
		FROM (VALUES
			(1, 7, 2, 19.90, 0.25, 1.5, true, 'it''s 茶', '2026-01-31', '2026-01-31 09:30:00.25', '2026-02-01 12:00+02',
				'{gift,"a b"}', '\x00ff'),
			(2, 8, 1, 5.00, 0.5, 0.25, false, 'Plain', '2026-02-01', '2026-02-01 23:59:59', '2026-02-03 00:00+00',
				'{}', '\x'),
			(3, 7, 4, 120.45, -1, 8, true, '', '2026-12-27', '2026-12-27 00:00', NULL, '{NULL}', NULL),
			(4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
		) t (id, customer, quantity, amount, rate, weight, paid, note, day, placed, shipped, tags, receipt)`,
	"Order Lines": `SELECT 1::bigint AS "Order", 'sencha'::text AS "Item name"`,
}

const (
	view = "SELECT id, amount FROM orders WHERE paid"

	// shopTables makes the tables of the platform shop, in the schemas {default} and {other}.
	shopTables = `CREATE SCHEMA IF NOT EXISTS {default}; CREATE SCHEMA {other};
		CREATE TABLE {default}.customers (
			id integer NOT NULL, name text NOT NULL, country char(2), token uuid, profile jsonb, credit numeric,
			opens time, delay interval);
		INSERT INTO {default}.customers VALUES
			(7, 'Ada', 'GB', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"vip": true}', 1.50, '08:30', '1 day 02:00'),
			(8, 'Alan', NULL, NULL, NULL, NULL, NULL, NULL);
		CREATE TABLE {other}.customers (id integer, gone date);
		INSERT INTO {other}.customers VALUES (1, '2020-02-29')`

	plainLocale = "TEMPLATE template0 LOCALE_PROVIDER libc LOCALE 'C'"
)

// servers has the URLs of Wayang, and of a PostgreSQL whose tables have the same names, columns and rows.
type servers struct{ wayang, postgres *url.URL }

func startServers(t testing.TB) servers {
	shop, twin := pgtest.NewDatabase(t, plainLocale), lo.Must(url.Parse(pgtest.NewDatabase(t, plainLocale)))
	execute(t, shop, strings.NewReplacer("{default}", "public", "{other}", "archive").Replace(shopTables))
	execute(t, twin.String(), "DROP SCHEMA public; CREATE SCHEMA fs; "+
		strings.NewReplacer("{default}", "shop", "{other}", `"shop.archive"`).Replace(shopTables))
	for _, setting := range []string{"search_path = fs, shop", "timezone = 'UTC'"} {
		execute(t, twin.String(), "ALTER DATABASE "+twin.Path[1:]+" SET "+setting)
	}

	dir, wc := t.TempDir(), wayang.New(wayang.WithOpener(postgres.Open, "postgres"))
	for name, query := range files {
		execute(t, twin.String(), "CREATE TABLE "+pgx.Identifier{name}.Sanitize()+" AS "+query)
		lo.Must0(wc.SQL(query).ToFile(filepath.Join(dir, name+".parquet")).Run(t.Context()))
	}
	execute(t, twin.String(), "CREATE VIEW paid_orders AS "+view)
	wc.AddFolder(dir)
	wc.AddView("paid_orders", view)
	lo.Must0(wc.Connect("shop", shop))
	return servers{serve(t, wc, twin.User.Username()), twin}
}

func execute(t testing.TB, database, statements string) {
	t.Helper()
	conn := lo.Must(pgx.Connect(t.Context(), database))
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), statements); err != nil {
		t.Fatal(err)
	}
}

func serve(t testing.TB, wc *wayang.Context, user string) *url.URL {
	const password = "secret"
	accounts := map[string]string{user: lo.Must(jdbc.HashPassword(password))}
	server := lo.Must(jdbc.NewServer(wc, jdbc.Config{Accounts: accounts}))
	listener := lo.Must(net.Listen("tcp", "127.0.0.1:0"))
	served := make(chan error)
	go func() { served <- server.ServePostgres(listener) }()
	t.Cleanup(func() {
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		_ = server.Shutdown(ctx) // it cancels what a client left open
		if err := errors.Join(<-served, wc.Close()); err != nil {
			t.Error(err)
		}
	})
	return &url.URL{
		Scheme: "postgres", User: url.UserPassword(user, password), Host: listener.Addr().String(), Path: "/wayang",
		RawQuery: "sslmode=disable",
	}
}
