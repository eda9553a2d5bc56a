package postgres_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc"
)

func TestErrorBoundOfAConnection(t *testing.T) {
	s := newServer(t, jdbc.Config{}, wayang.WithErrorBound(0.2, 0), wayang.WithSampling(func(wayang.Sampling) {}))
	s.write("big.csv", "n\n"+strings.Repeat("1\n2\n", 20_000))
	files := wayang.New()
	files.AddFolder(s.dir)
	if _, err := files.CreateScramble(t.Context(), "big", wayang.ScrambleOptions{}); err != nil {
		t.Fatal(err)
	}
	config, err := pgx.ParseConfig(s.url())
	if err != nil {
		t.Fatal(err)
	}
	var notice string
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { notice, _, _ = strings.Cut(n.Message, ";") }
	conn, err := pgx.ConnectConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	for _, step := range [][2]string{
		{"SET wayang.error_within = '10% confidence 99%'", "sampled: within 10% at 99% confidence"},
		{"SET wayang.error_within = off", ""},
		{"RESET wayang.error_within", "sampled: within 20% at 95% confidence"},
	} {
		expect(t, step[0], failureOf(t, conn, step[0]), nil)
		notice = ""
		sum := scalarOf[float64](t, conn, "SELECT sum(n)::float8 FROM big")
		expect(t, "the notice", notice, step[1])
		expect(t, "the sum is close", sum > 54_000 && sum < 66_000, true)
	}
	expect(t, "a bad bound", stateOf(failureOf(t, conn, "SET wayang.error_within = 'soon'")), "22023")
}
