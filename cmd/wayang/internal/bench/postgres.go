package bench

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
)

var (
	//go:embed ReadTable.java
	readTableSource []byte
	//go:embed dashboard.sql
	dashboardSource string
)

func postgresSuite() Suite {
	return Suite{
		Name: "postgres", About: "PostgreSQL's clients against wayang serve: a long read, a dashboard, and SELECT 1",
		Repeats: 3, Cases: postgresCases,
	}
}

// client does a case's work against a server that speaks PostgreSQL's protocol.
type client func(ctx context.Context, server *pgconn.Config) (Sample, Output, error)

func postgresCases(ctx context.Context, env *Env) ([]Case, error) {
	datasets, err := tpchDatasets(ctx, env)
	if err != nil {
		return nil, err
	}
	clients := map[string]client{"dashboard": env.refreshDashboards, "select-1": env.selectOne}
	java, err := exec.LookPath("java")
	if err == nil && strings.Contains(os.Getenv("CLASSPATH"), "postgresql") {
		source := filepath.Join(env.Scratch, "ReadTable.java")
		if err := os.WriteFile(source, readTableSource, 0o600); err != nil {
			return nil, err
		}
		clients["lineitem"] = readWithPgjdbc(java, source)
	}
	var cases []Case
	for _, data := range datasets {
		flags, err := data.flags(env, allInFiles)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(clients)) {
			contenders := installed(clients[name].ofWayang(env, flags), clients[name].of(data.database))
			cases = append(cases, Case{Name: path.Join(data.name, name), Contenders: contenders})
		}
	}
	return cases, nil
}

func (c client) ofWayang(env *Env, flags []string) Contender {
	flags = append([]string{"--listen=", "--postgres=127.0.0.1:0"}, flags...)
	return env.served(flags, func(ctx context.Context, address string) (Sample, Output, error) {
		return c.at(ctx, "postgres://bench@"+address+"/wayang?sslmode=disable")
	})
}

func (c client) of(database *Platform) Contender {
	if database == nil {
		return Contender{}
	}
	return Contender{Name: "postgres", Run: func(ctx context.Context) (Sample, Output, error) {
		return c.at(ctx, database.URL)
	}}
}

func (c client) at(ctx context.Context, url string) (Sample, Output, error) {
	server, err := pgconn.ParseConfig(url)
	if err != nil { // its message may quote a password
		return Sample{}, nil, errors.New("the platform's URL is not one of PostgreSQL")
	}
	return c(ctx, server)
}

func readWithPgjdbc(java, source string) client {
	return func(ctx context.Context, server *pgconn.Config) (Sample, Output, error) {
		options := url.Values{"user": {server.User}, "password": {server.Password}}
		for name, inJDBC := range map[string]string{"search_path": "currentSchema", "options": "options"} {
			if value := server.RuntimeParams[name]; value != "" {
				options.Set(inJDBC, value)
			}
		}
		address := net.JoinHostPort(server.Host, strconv.Itoa(int(server.Port)))
		jdbcURL := "jdbc:postgresql://" + address + "/" + url.PathEscape(server.Database) + "?" + options.Encode()
		_, stdout, err := runProcess(ctx, java, source, jdbcURL, readLineitem)
		var sample Sample
		if err == nil {
			_, err = fmt.Sscanf(stdout, "%d", &sample.Wall)
		}
		return sample, csvOutput(stdout), err
	}
}

func rowsOutput(rows [][]string) Output {
	return func() (Answer, error) { return newAnswer(rows), nil }
}

func textsOf(result *pgconn.Result) [][]string {
	return lo.Map(result.Rows, func(row [][]byte, _ int) []string {
		return lo.Map(row, func(value []byte, _ int) string { return string(value) })
	})
}

// selectOne times round trips of a prepared statement: 100,000 at --scale 1.
func (e *Env) selectOne(ctx context.Context, server *pgconn.Config) (Sample, Output, error) {
	conn, err := pgconn.ConnectConfig(ctx, server)
	if err != nil {
		return Sample{}, nil, err
	}
	defer conn.Close(ctx)
	if _, err := conn.Prepare(ctx, "one", "SELECT 1", nil); err != nil {
		return Sample{}, nil, err
	}
	// The driver would watch a context that can end, at a cost that hides some of the servers' difference.
	unwatched := context.WithoutCancel(ctx)
	result, start := new(pgconn.Result), time.Now()
	for i := 0; i <= int(100_000*e.Scale) && result.Err == nil && ctx.Err() == nil; i++ {
		result = conn.ExecPrepared(unwatched, "one", nil, nil, nil).Read()
	}
	return Sample{Wall: time.Since(start)}, rowsOutput(textsOf(result)), result.Err
}

// refreshDashboards has 32 clients send a dashboard's queries in turn, for ten seconds at --scale 1 and then to the end
// of the queries that are running. The time that it returns is the time for each whole dashboard answered.
func (e *Env) refreshDashboards(ctx context.Context, server *pgconn.Config) (Sample, Output, error) {
	const clients = 32
	queries := strings.Split(strings.TrimSuffix(dashboardSource, ";\n"), ";\n")
	var conns []*pgconn.PgConn
	for range clients {
		conn, err := pgconn.ConnectConfig(ctx, server)
		if err != nil {
			return Sample{}, nil, err
		}
		defer conn.Close(ctx)
		conns = append(conns, conn)
	}
	// Queries are handed out in order, and only in whole dashboards, so that both servers get the same mix.
	work, start := make(chan int), time.Now()
	var mu sync.Mutex
	answers := make([][][]string, len(queries))
	group, ctx := errgroup.WithContext(ctx)
	for _, conn := range conns {
		group.Go(func() error {
			for i := range work {
				result := conn.ExecParams(ctx, queries[i], nil, nil, nil, nil).Read()
				if result.Err != nil {
					return result.Err
				}
				mu.Lock()
				answers[i] = textsOf(result)
				mu.Unlock()
			}
			return nil
		})
	}
	dashboards := handOut(ctx, work, len(queries), time.Duration(e.Scale*float64(10*time.Second)))
	err := group.Wait()
	return Sample{Wall: time.Since(start) / time.Duration(dashboards)}, rowsOutput(slices.Concat(answers...)), err
}

// handOut sends the numbers below a count in rounds until some time has passed, and returns how many rounds it sent.
func handOut(ctx context.Context, work chan<- int, count int, period time.Duration) (rounds int) {
	defer close(work)
	for start := time.Now(); rounds == 0 || time.Since(start) < period && ctx.Err() == nil; rounds++ {
		for i := range count {
			select {
			case work <- i:
			case <-ctx.Done():
			}
		}
	}
	return rounds
}
