// Package mysql is the platform for a MySQL server, version 8.0.22 or later, or a MariaDB server, 10.6 or later.
//
// One dialect serves both. What it relies on is fixed for each connection in connect.go: UTC, a known sql_mode, and a
// collation that compares bytes. A column of text is cast to that collation as it is read.
package mysql

import (
	"context"
	"database/sql"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/internal/linkmeter"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// idleTime is how long the pool keeps a connection that nobody uses.
const idleTime = 5 * time.Minute

type platform struct {
	sqlgen.Generator
	options

	// The pool has no limit of its own. Besides those of jobs, one connection serves the catalog, and another is made
	// to cancel a statement.
	pool       *sql.DB
	forJobs    *platforms.ConnectionLimit
	forCatalog *semaphore.Weighted
	meter      linkmeter.Meter

	isMySQL     atomic.Bool // a connection has found that the server is not MariaDB
	hasLongKeys atomic.Bool // a statement has met a text that is too long to sort there
	shortKeys   sqlgen.Generator
}

// Open returns the platform for a mysql:// URL, without connecting. The platform is a [platforms.Catalog] too.
//
// The URL looks like mysql://user:password@host:3306/database. Its options are ssl-mode, ssl-ca, ssl-cert, ssl-key,
// socket, connect_timeout, pool_max_conns, tinyint1 and zero_dates.
func Open(name, url string) (platforms.Platform, error) {
	config, options, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	p := &platform{options: options}
	p.Generator = sqlgen.Generator{Platform: name, Dialect: newDialect(&p.isMySQL)}
	p.shortKeys = sqlgen.Generator{Platform: name, Dialect: withoutLongKeys(*p.Dialect)}
	p.forJobs, p.forCatalog = platforms.NewConnectionLimit(p.connections), semaphore.NewWeighted(1)
	connector, err := newConnector(config)
	if err != nil {
		return nil, err
	}
	p.pool = sql.OpenDB(connector)
	p.pool.SetMaxIdleConns(p.connections + 1)
	p.pool.SetConnMaxIdleTime(idleTime)
	return p, nil
}

// Profile implements [platforms.Platform].
func (p *platform) Profile() platforms.Profile {
	profile := sqlgen.NewProfile(p.Platform, "mysql", platforms.Costs{
		platforms.Startup:     {Fixed: 5e6},
		platforms.ScanWork:    {PerRow: 150, PerValue: 20},
		platforms.FilterWork:  {PerRow: 10, PerValue: 25},
		platforms.ProjectWork: {PerValue: 60},
		platforms.BuildWork:   {PerRow: 400, PerValue: 40},
		platforms.ProbeWork:   {PerRow: 200, PerValue: 20},
		platforms.PairWork:    {PerRow: 80},
		platforms.MixWork:     {PerRow: 200, PerValue: 3000},
		platforms.LookupWork:  {PerRow: 2300, PerValue: 3000},
		platforms.SpillWork:   {PerRow: 3000},
		platforms.GroupWork:   {PerRow: 150, PerValue: 100},
		platforms.SortWork:    {PerRow: 25, PerValue: 50},
		platforms.WindowWork:  {PerRow: 1000, PerValue: 500},
		platforms.WriteWork:   {Fixed: 1e7, PerRow: 3000, PerValue: 100},
		platforms.FetchWork:   {Fixed: 3e5, PerRow: 100, PerValue: 70},
		platforms.LoadWork:    {Fixed: 3e6, PerRow: 2500, PerValue: 150},
		platforms.HoldWork:    {PerRow: 2600, PerValue: 220}, // shared rows leave the server and come back
	})
	profile.Link = p.meter.Link()
	profile.MostListedKeys = p.Dialect.MostKeys
	profile.MostCopies = 1 // MariaDB would compute each copy anew, and MySQL cannot read a temporary table twice
	profile.ExactWrites = true
	return profile
}

// Accepts implements [platforms.Platform].
func (p *platform) Accepts(node operators.Node) error {
	generator := p.Generator
	if p.hasLongKeys.Load() {
		generator = p.shortKeys
	}
	if err := generator.Accepts(node); err != nil {
		return err
	}
	if err := p.checkInputs(node); err != nil || p.isMySQL.Load() {
		return err
	}
	return checkHashable(node)
}

// Begin implements [platforms.Platform].
func (p *platform) Begin(ctx context.Context, job platforms.Job) (platforms.Session, error) {
	return sqlgen.Begin(ctx, p, job)
}

// Snapshot implements [platforms.Snapshotter]. A job that needs a snapshot uses only its first connection, so each of
// the others is made when a stage first uses it.
func (p *platform) Snapshot(ctx context.Context, job platforms.Job) (platforms.Snapshot, error) {
	reserved, err := p.forJobs.Reserve(ctx, min(sqlgen.Connections(job), p.connections))
	if err != nil {
		return nil, err
	}
	first := &conn{platform: p}
	if err := first.connect(ctx); err != nil {
		reserved.Release(reserved.Count())
		return nil, err
	}
	own := []*conn{first}
	for range reserved.Count() - 1 {
		own = append(own, &conn{platform: p, server: first.server})
	}
	conns := make([]sqlgen.Conn, len(own))
	for i, c := range own {
		c.reserved, conns[i] = reserved, c
	}
	return reconnectingSnapshot{sqlgen.NewSnapshot(p.Generator, job, conns), own}, nil
}

// reconnectingSnapshot replaces the connections that an earlier session of the job has lost.
type reconnectingSnapshot struct {
	platforms.Snapshot
	conns []*conn
}

// Begin implements [platforms.Snapshot].
func (s reconnectingSnapshot) Begin(ctx context.Context, job platforms.Job) (platforms.Session, error) {
	for _, c := range s.conns {
		if c.lost && !c.reading {
			c.disconnect(false)
		}
	}
	return s.Snapshot.Begin(ctx, job)
}

// Close implements [platforms.Platform].
func (p *platform) Close() error { return p.pool.Close() }
