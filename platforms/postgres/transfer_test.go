package postgres

import (
	"context"
	"errors"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

const readOnly = "default_transaction_read_only=on"

func TestValuesOfEveryTypeComeBackInOrder(t *testing.T) {
	plain := newServer(t, "")
	in, _ := inputOf(samples)
	in.Ordered = true
	rows := lo.Times(3000, func(i int) row {
		return lo.Map(samples, func(s sample, _ int) operators.Value { return s.values[i%len(s.values)] })
	})
	for _, s := range []*server{plain, plain.reopened(readOnly)} {
		s.expect(format(in.Cols, rows), in, rows)
		s.expect("", in, nil)
		count := &operators.Aggregate{Input: input(), Calls: []operators.AggregateCall{operators.CountRows()}}
		s.expect("3", count, []row{{}, {}, {}})
	}
}

func TestDecimalsOfEveryScaleMatchTheServersText(t *testing.T) {
	s, random := newServer(t, "").reopened(readOnly), rand.New(rand.NewPCG(1, 2))
	for scale := range operators.MaxPrecision + 1 {
		of := operators.Decimal(operators.MaxPrecision, scale)
		var rows, want []row
		for length := range operators.MaxPrecision {
			digits := lo.Times(length+1, func(int) byte { return "0000123459"[random.IntN(10)] })
			whole, _ := new(big.Int).SetString(string(digits), 10)
			if length%2 == 0 {
				whole.Neg(whole)
			}
			value := must(operators.ParseValue(operators.Decimal(operators.MaxPrecision, 0), whole.String()))
			rows, want = append(rows, row{value}), append(want, row{value, operators.FormatValue(of, value)})
		}
		in := input(operators.Field{Name: "d", Type: of})
		both := operators.Extend(
			in,
			operators.NewItem("text", &operators.Cast{Arg: in.Cols[0].Ref(), To: operators.Text}),
		)
		s.expect(format(both.Columns(), want), both, rows)
	}
}

func TestDecodingAllocatesNothing(t *testing.T) {
	for _, s := range samples[:len(samples)-2] {
		v, data := vector.New(s.of), must(encodeParameter(&operators.Literal{Of: s.of, Value: s.values[1]}))
		decode, buffer := pgvalue.DecoderFor(s.of, pgvalue.OID(s.of)), make([]byte, 0, 100)
		if allocations := testing.AllocsPerRun(100, func() {
			v.Reset()
			_ = decode(v, data)
			_, _ = pgvalue.AppendField(buffer, v, 0)
		}); allocations > 0 {
			t.Errorf("%s: %v allocations", s.of, allocations)
		}
	}
}

const endless = "CREATE VIEW endless AS SELECT generate_series(1, 1e15::bigint) AS n;" +
	"CREATE VIEW asleep AS SELECT 1 AS n FROM pg_sleep(600)"

func (s *server) backends(condition string) string {
	return "FROM pg_stat_activity WHERE application_name = '" + s.schema + "' AND " + condition
}

func (s *server) await(want, sql string) {
	for s.ask(sql) != want {
		time.Sleep(5 * time.Millisecond)
	}
}

func TestLostConnectionIsAnError(t *testing.T) {
	s := newServer(t, endless, "pool_max_conns=1")
	stage, _ := stageOf(s.scan("endless"))
	session := s.begin(stage)
	_, err := session.Run(t.Context(), stage, nil, func(*vector.Batch) error {
		s.exec("SELECT pg_terminate_backend(pid) " + s.backends("state = 'active'"))
		return nil
	})
	if err == nil {
		t.Error("the rows ended early without an error")
	}
	session.Close(t.Context())
	s.expect("1", &operators.Limit{Input: s.scan("endless"), Count: 1})
}

func TestStoppingReachesTheServer(t *testing.T) {
	s := newServer(t, endless, "pool_max_conns=1")
	active := "SELECT count(*) " + s.backends("state = 'active'")
	asleep, _ := stageOf(s.scan("asleep"))
	streaming, _ := stageOf(s.scan("endless"))
	session := s.begin(asleep, streaming)
	defer session.Close(t.Context())

	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- lo.T2(session.Run(ctx, asleep, nil, nil)).B }()
	s.await("1", "SELECT count(*) "+s.backends("wait_event = 'PgSleep'"))
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) || s.ask(active) != "0" {
		t.Errorf("after a cancel: %v, with %s statements running", err, s.ask(active))
	}

	enough := errors.New("enough")
	_, err := session.Run(t.Context(), streaming, nil, func(*vector.Batch) error { return enough })
	if !errors.Is(err, enough) || s.ask(active) != "0" {
		t.Errorf("after the consumer stopped: %v, with %s statements running", err, s.ask(active))
	}
}

type failingReader struct{ error }

func (r failingReader) Next(context.Context) (*vector.Batch, error) { return nil, r.error }

func TestFailedInputFailsTheStageAndLeavesNothing(t *testing.T) {
	s, cause := newServer(t, "", "pool_max_conns=1"), errors.New("the file is cut short")
	in := input(operators.Field{Name: "n", Type: operators.BigInt})
	stage, _ := stageOf(in, nil)
	session := s.begin(stage)
	if _, err := session.Run(
		t.Context(),
		stage,
		[]platforms.Reader{failingReader{cause}},
		nil,
	); !errors.Is(
		err,
		cause,
	) {
		t.Errorf("got %v", err)
	}
	session.Close(t.Context())
	s.expect("7", in, []row{{int64(7)}})
}

func TestJobsReserveTogetherAndLeaveRoomForTheCatalog(t *testing.T) {
	s := newServer(t, "CREATE TABLE t (n int)", "pool_max_conns=2")
	stage, _ := stageOf(s.scan("t"))
	session := s.begin(stage, stage, stage)
	if session.Concurrency() != 2 || len(s.table("t").Fields) != 1 {
		t.Errorf("concurrency %d", session.Concurrency())
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := s.Begin(
		ctx,
		platforms.Job{Stages: []*platforms.Stage{stage}},
	); !errors.Is(
		err,
		context.DeadlineExceeded,
	) {
		t.Errorf("a job began on a full pool: %v", err)
	}
	session.Close(t.Context())
	s.begin(stage, stage).Close(t.Context())
}

func TestErrorsHoldNoPassword(t *testing.T) {
	for _, url := range []string{
		"postgres://u:s3cret@host:port/db", "postgres://u:12/s3cret@host/db", "postgres://u:a@s3cret@host/db",
		"postgres://u:s3cret%zz@host/db", "postgres://host/db?password=s3cret&sslmode=sometimes",
		"postgres://u:s3cret@host/db?numeric_scale=39", "postgres://u:s3cret@host/db?pool_max_conns=0", "password=s3cret",
		"postgres://u:s3cret", "postgres://u%3As3cret@host/db",
	} {
		if _, err := Open("pg", url); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", url, err)
		}
	}
	_, err := newServer(t, "", "password=s3cret").Tables(t.Context())
	if err == nil || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("a wrong password: %v", err)
	}
}

func BenchmarkTransfer(b *testing.B) {
	const rows = 200_000
	s := newServer(b, "CREATE TABLE t AS SELECT n::bigint, (n / 100.0)::numeric(15,2) AS d, 'name ' || n AS s, "+
		"current_date AS day FROM generate_series(1, 200000) n")
	scan, _ := stageOf(s.scan("t"))
	var fetched batches
	run := func(stage *platforms.Stage, emit platforms.Emit, inputs ...platforms.Reader) {
		session := s.begin(stage)
		defer session.Close(b.Context())
		must(session.Run(b.Context(), stage, inputs, emit))
	}
	run(scan, func(batch *vector.Batch) error {
		fetched = append(fetched, batch.Clone())
		return nil
	})
	load, _ := stageOf(&operators.Limit{Input: input(operators.FieldsOf(scan.Root.Columns())...)}, nil)
	for name, move := range map[string]func(){
		"fetch": func() { run(scan, func(*vector.Batch) error { return nil }) },
		"load":  func() { run(load, nil, new(fetched)) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				move()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}

func TestJoinsWithKeysThatAreSentAsConstants(t *testing.T) {
	s := newServer(t, `CREATE TABLE t (id integer, name char(1)); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (2, 'c'), (NULL, NULL)`)
	column := func(values ...operators.Value) []row {
		return lo.Map(values, func(value operators.Value, _ int) row { return row{value} })
	}
	upFrom2 := func(count int) []row { return lo.Times(count, func(i int) row { return row{int64(i + 2)} }) }
	const wraps = int64(1<<32 + 1)
	for _, c := range []struct {
		of          operators.Type
		keys        []row
		semi, inner string
	}{
		{operators.BigInt, column(int64(2), nil, wraps), "2,b; 2,c", "2,b,2; 2,c,2"},
		{operators.BigInt, column(int64(1), int64(1)), "1,a", "1,a,1; 1,a,1"},
		{operators.BigInt, column(nil), "", ""},
		{operators.BigInt, nil, "", ""},
		{operators.Integer, upFrom2(longList), "2,b; 2,c", "2,b,2; 2,c,2"},
		{operators.Integer, upFrom2(s.Dialect.MostKeys + 2*vector.BatchRows), "2,b; 2,c", "2,b,2; 2,c,2"},
		{operators.Text, column("a", "b ", "it's"), "1,a", "1,a,a"},
	} {
		for kind, want := range map[operators.JoinKind]string{operators.SemiJoin: c.semi, operators.InnerJoin: c.inner} {
			table, keys := s.scan("t"), input(operators.Field{Name: "key", Type: c.of})
			tested := table.Cols[1]
			if c.of.IsInteger() {
				tested = table.Cols[0]
			}
			on := operators.Predicate(operators.Equal, must(operators.Coerce(tested.Ref(), c.of)), keys.Cols[0].Ref())
			join := &operators.Join{Kind: kind, Left: table, Right: keys, On: on}
			s.expect(want, &operators.Sort{Input: join, Keys: []operators.SortKey{{Column: table.Cols[1]}}}, c.keys)
		}
	}

	table, bounds := s.scan("t"), input(operators.Field{Name: "low", Type: operators.Integer})
	on := operators.Predicate(operators.LessOrEqual, table.Cols[0].Ref(), bounds.Cols[0].Ref())
	atMost := &operators.Join{Kind: operators.SemiJoin, Left: table, Right: bounds, On: on}
	s.expect("1,a", atMost, column(int64(1)))
	s.expect("1,a", atMost, column(int64(0), int64(1)))
	s.expect("", atMost, column(nil))
	s.expect("", atMost, nil)
}
