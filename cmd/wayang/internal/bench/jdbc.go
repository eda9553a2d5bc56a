package bench

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/samber/lo"

	"github.com/wayang/wayang/jdbc/sqldriver"
)

const readLineitem = "SELECT * FROM lineitem"

// lineitemTotals is what [readWhole] adds up: a column of each type.
var lineitemTotals = query{text: "SELECT count(*), sum(l_orderkey), sum(l_extendedprice) * 100, max(l_shipdate), " +
	"sum(length(l_comment)) FROM lineitem"}

func jdbcSuite() Suite {
	return Suite{
		Name: "jdbc", About: "reading TPC-H's lineitem from wayang serve: the first page, and all of it",
		Repeats: 3, Cases: jdbcCases,
	}
}

func jdbcCases(ctx context.Context, env *Env) ([]Case, error) {
	datasets, err := tpchDatasets(ctx, env)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, data := range datasets {
		layouts := []layout{allInFiles}
		if data.database != nil {
			layouts = append(layouts, allInPostgres)
		}
		for _, l := range layouts {
			flags, err := data.flags(env, l)
			if err != nil {
				return nil, err
			}
			first := installed(env.served(flags, reading(readFirstPage).at), direct(data.database, readFirstPage))
			whole := installed(env.served(flags, reading(readWhole).at), direct(data.database, readWhole),
				lineitemTotals.wayang(env, "sql", flags).As(Witness), lineitemTotals.duckDB(env, data.paths).As(Witness))
			cases = append(cases, Case{Name: path.Join(data.name, l.name, "first-page"), Contenders: first},
				Case{Name: path.Join(data.name, l.name, "whole"), Contenders: whole})
		}
	}
	return cases, nil
}

// reading consumes some of lineitem's rows, and returns one row that stands for them.
type reading func(rows *sql.Rows) ([]string, error)

// readFirstPage answers with the names of the columns, since any row may come first.
func readFirstPage(rows *sql.Rows) ([]string, error) {
	if !rows.Next() {
		return nil, errors.Join(errors.New("no row arrived"), rows.Err())
	}
	return rows.Columns()
}

func readWhole(rows *sql.Rows) ([]string, error) {
	var (
		count, key, keys, allCents, letters int64
		price, comment                      string
		shipped, latest                     time.Time
	)
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	used := map[string]any{"l_orderkey": &key, "l_extendedprice": &price, "l_shipdate": &shipped, "l_comment": &comment}
	targets := lo.Map(names, func(name string, _ int) any { return lo.ValueOr(used, name, any(new(any))) })
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		amount, err := strconv.ParseFloat(price, 64)
		if err != nil {
			return nil, err
		}
		count, keys, allCents, letters = count+1, keys+key, allCents+int64(amount*100+0.5), letters+int64(len(comment))
		latest = lo.Latest(latest, shipped)
	}
	return strings.Fields(fmt.Sprintln(count, keys, allCents, latest.Format(time.DateOnly), letters)), rows.Err()
}

// run times the reading on a connection that has already seen the table, and closes db.
func (read reading) run(ctx context.Context, db *sql.DB) (Sample, Output, error) {
	defer db.Close()
	warm, err := db.QueryContext(ctx, readLineitem+" LIMIT 1")
	if err == nil {
		err = warm.Close()
	}
	if err != nil {
		return Sample{}, nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // which closes the rows; Close would first read the rest of PostgreSQL's
	start := time.Now()
	rows, err := db.QueryContext(ctx, readLineitem)
	if err != nil {
		return Sample{}, nil, err
	}
	row, err := read(rows)
	return Sample{Wall: time.Since(start)}, rowsOutput([][]string{row}), err
}

// at reads from wayang serve with the Go driver.
func (read reading) at(ctx context.Context, address string) (Sample, Output, error) {
	return read.run(ctx, sql.OpenDB(&sqldriver.Connector{Address: address}))
}

// direct returns a contender that reads from PostgreSQL with its own driver, if there is a database.
func direct(database *Platform, read reading) Contender {
	if database == nil {
		return Contender{}
	}
	return Contender{Name: "postgres", Run: func(ctx context.Context) (Sample, Output, error) {
		config, err := pgx.ParseConfig(database.URL)
		if err != nil { // its message may quote a password
			return Sample{}, nil, fmt.Errorf("the URL of %s is not one of PostgreSQL", database.Name)
		}
		return read.run(ctx, stdlib.OpenDB(*config))
	}}
}

// served returns a contender that uses a server of its own, whose CPU time and memory it reports.
func (e *Env) served(flags []string, use func(ctx context.Context, address string) (Sample, Output, error)) Contender {
	args := slices.Concat([]string{"serve", "--listen=127.0.0.1:0", "--log-format=json"}, e.Flags, flags)
	return Contender{Name: "wayang", Run: func(ctx context.Context) (sample Sample, output Output, err error) {
		serving, stop := context.WithCancel(ctx)
		defer stop()
		server := exec.CommandContext(serving, e.Executable, args...)
		server.Cancel, server.WaitDelay = func() error { return server.Process.Signal(os.Interrupt) }, time.Minute
		log, err := server.StderrPipe()
		if err == nil {
			err = server.Start()
		}
		if err != nil {
			return Sample{}, nil, err
		}
		address, err := listeningAt(log)
		if err == nil {
			go func() { _, _ = io.Copy(io.Discard, log) }() // or a full pipe would stop the server
			sample, output, err = use(ctx, address)
		}
		stop()
		_ = server.Wait() // it was interrupted, and any failure before that has reached the client
		state := server.ProcessState
		sample.CPU, sample.PeakBytes = state.UserTime()+state.SystemTime(), peakBytes(state)
		return sample, output, err
	}}
}

// listeningAt reads a server's log until it gives the address.
func listeningAt(log io.Reader) (string, error) {
	said := []string{"the server did not start"}
	for lines := bufio.NewScanner(log); lines.Scan(); {
		var record struct{ Msg, Address string }
		if json.Unmarshal(lines.Bytes(), &record) == nil && record.Msg == "listening" {
			return record.Address, nil
		}
		said = append(said, lines.Text())
	}
	return "", errors.New(strings.Join(said, "\n"))
}
