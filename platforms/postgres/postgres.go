// Package postgres is the platform for a PostgreSQL server, version 14 or later.
package postgres

import (
	"bufio"
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/samber/lo"
	"golang.org/x/sync/semaphore"

	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/internal/base/urlquery"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/internal/linkmeter"
	"github.com/wayang/wayang/platforms/sqlgen"
)

const (
	defaultConnections    = 10
	maxConnections        = 10_000
	defaultConnectTimeout = 10 * time.Second
)

type platform struct {
	sqlgen.Generator
	numericScale int
	readers      int // the most connections that read one table for a stage

	// The pool has one connection more than jobs may reserve, so that the catalog never waits for a job.
	pool        *pgxpool.Pool
	connections int
	forJobs     *platforms.ConnectionLimit
	forCatalog  *semaphore.Weighted

	meter  linkmeter.Meter
	listed atomic.Pointer[listing]

	urlSettings     map[string]string
	pooler          atomic.Pointer[pooler] // nil unless a connection has turned out to go through one
	refusesSettings atomic.Bool            // the address takes none at the start of a connection
	yielded         yielded
	patience        time.Duration // how long to wait for a pooler's connection that a job can do without
}

// Open returns the platform for a postgres:// URL, without connecting. The platform is a [platforms.Catalog] too.
//
// Besides libpq's parameters, the URL may set pool_max_conns, the most connections that jobs use at once (10);
// parallel_reads, the most that share one large read (4, or the processors if fewer); and
// numeric_scale, which reads a numeric column that declares no scale as a DECIMAL of that one.
func Open(name, url string) (platforms.Platform, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	p := &platform{Generator: sqlgen.Generator{Platform: name, Dialect: newDialect(name)}, connections: defaultConnections}
	if strings.Contains(url, "pool_max_conns=") {
		p.connections = int(min(config.MaxConns, maxConnections))
	}
	params := config.ConnConfig.RuntimeParams
	if err := p.takeOptions(params); err != nil {
		return nil, err
	}
	p.forJobs, p.forCatalog = platforms.NewConnectionLimit(p.connections), semaphore.NewWeighted(1)
	p.urlSettings, p.patience = settingsAmong(params), defaultPatience

	config.MaxConns = int32(p.connections + 1)
	config.BeforeConnect, config.AfterConnect = p.withholdSettings, p.setUp
	config.ConnConfig.ConnectTimeout = lo.CoalesceOrEmpty(config.ConnConfig.ConnectTimeout, defaultConnectTimeout)
	config.ConnConfig.BuildContextWatcherHandler = newCanceller
	params["application_name"] = lo.CoalesceOrEmpty(params["application_name"], "wayang")
	if p.pool, err = pgxpool.NewWithConfig(context.Background(), config); err != nil {
		return nil, err
	}
	return p, nil
}

// parseURL repeats no part of a malformed URL, since any part of one may be a piece of the password.
func parseURL(url string) (*pgxpool.Config, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return nil, errors.New("a PostgreSQL URL looks like postgres://user:password@host:5432/database")
	}
	user, address, ok := strings.Cut(rest, "@")
	if ok && (strings.ContainsAny(user, "/?#") || strings.Contains(address, "@")) {
		return nil, errors.New("the PostgreSQL URL is ambiguous: percent-encode any @ / ? # in a name or password")
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New("the PostgreSQL URL is not valid: check its port, its percent-encoding, the values of " +
			"parameters such as sslmode and pool_max_conns, and any files that it names")
	}
	// Errors name the database and the user, so neither may have swallowed the password.
	names := config.ConnConfig.Database + " " + config.ConnConfig.User
	if redact.Text(names) != names {
		return nil, errors.New("the PostgreSQL URL has a parameter inside a name: the first follows ?, and the others &")
	}
	if strings.Contains(config.ConnConfig.User, ":") && config.ConnConfig.Password == "" {
		return nil, errors.New("the PostgreSQL URL has a colon inside its user, and no password: write user:password@host")
	}
	// The driver's own buffer of 8 KiB costs a system call for every few dozen rows.
	config.ConnConfig.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, 128<<10), w)
	}
	return config, nil
}

// takeOptions reads Wayang's own parameters, and removes them from those for the server.
func (p *platform) takeOptions(params map[string]string) error {
	var errScale, errReaders error
	p.numericScale, errScale = urlquery.Int(params, "numeric_scale", ownScales, 0, operators.MaxPrecision)
	readers := min(defaultReaders, runtime.GOMAXPROCS(0))
	p.readers, errReaders = urlquery.Int(params, "parallel_reads", readers, 1, maxConnections)
	delete(params, "numeric_scale")
	delete(params, "parallel_reads")
	return errors.Join(errScale, errReaders)
}

// Profile implements [platforms.Platform].
func (p *platform) Profile() platforms.Profile {
	profile := sqlgen.NewProfile(p.Platform, "postgres", platforms.Costs{
		platforms.Startup:     {Fixed: 5e6},
		platforms.ScanWork:    {PerRow: 40, PerValue: 5},
		platforms.FilterWork:  {PerRow: 5, PerValue: 10},
		platforms.ProjectWork: {PerValue: 30},
		platforms.BuildWork:   {PerRow: 200, PerValue: 20},
		platforms.ProbeWork:   {PerRow: 60, PerValue: 8},
		platforms.PairWork:    {PerRow: 50},
		platforms.MixWork:     {PerRow: 100, PerValue: 3500},
		platforms.LookupWork:  {PerRow: 2000, PerValue: 3500},
		platforms.SpillWork:   {PerRow: 1000},
		platforms.GroupWork:   {PerRow: 40, PerValue: 30},
		platforms.SortWork:    {PerRow: 13, PerValue: 30},
		platforms.WindowWork:  {PerRow: 100, PerValue: 100},
		platforms.WriteWork:   {Fixed: 3e6, PerRow: 700, PerValue: 50},
		platforms.FetchWork:   {Fixed: 3e5, PerRow: 150, PerValue: 70},
		platforms.LoadWork:    {Fixed: 3e6, PerRow: 350, PerValue: 100},
		platforms.HoldWork:    {PerRow: 60, PerValue: 15},
	})
	profile.Link, profile.Splitting = p.meter.Link(), splitting(min(p.readers, p.connections))
	profile.TextSubtypes = true
	profile.MostListedKeys = p.Dialect.MostKeys
	profile.Numerics = true
	return profile
}

// Begin implements [platforms.Platform].
func (p *platform) Begin(ctx context.Context, job platforms.Job) (platforms.Session, error) {
	return sqlgen.Begin(ctx, p, job)
}

// Close implements [platforms.Platform]. It waits for running jobs to end.
func (p *platform) Close() error {
	p.pool.Close()
	return nil
}
