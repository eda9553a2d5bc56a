// Package spark runs stages on Apache Spark 4.1 or later, over Spark Connect.
//
// A stage is a chain of temporary views and one last query. Relational operators are SQL, in a dialect that gives
// Wayang's exact meaning or declines. Anything else, such as reading files or running a loop, is a step: it makes a
// view, perhaps from others, and the SQL above it reads that. Rows cross in both directions as Arrow.
package spark

import (
	"context"
	"maps"

	"github.com/wayang/wayang/internal/compute/worker"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/internal/cluster"
	"github.com/wayang/wayang/platforms/sqlgen"
)

type platform struct {
	sql       sqlgen.Generator
	cluster   cluster.Config
	databases databases
	pool      *pool
}

// Open returns the platform for a URL such as sc://host:15002?token=…&sees=s3://lake&cores=40. It makes no connection.
func Open(name, url string) (platforms.Platform, error) {
	address, config, reads, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	generator := sqlgen.Generator{Platform: name, Dialect: newDialect()}
	return &platform{sql: generator, cluster: config, databases: reads, pool: &pool{address: address}}, nil
}

// Profile implements [platforms.Platform].
func (p *platform) Profile() platforms.Profile {
	profile := sqlgen.NewProfile(p.sql.Platform, "spark", p.cluster.Scale(maps.Clone(costs), costedCores))
	profile.Cores, profile.TakesFrom = p.cluster.Cores, p.databases.names
	return profile
}

// Accepts implements [platforms.Platform].
func (p *platform) Accepts(node operators.Node) error {
	if apply, ok := node.(*operators.Apply); ok {
		return worker.Accepts(apply, carries)
	}
	if write, ok := node.(*operators.Write); ok {
		return p.checkWrite(write)
	}
	step, err := p.stepFor(node, nil)
	switch {
	case err != nil:
		return err
	case step != nil:
		return checkColumns(node)
	default:
		return p.sql.Accepts(node)
	}
}

// Begin implements [platforms.Platform].
func (p *platform) Begin(ctx context.Context, job platforms.Job) (platforms.Session, error) {
	remote, err := p.pool.take(ctx)
	if err != nil {
		return nil, err
	}
	return &session{
		platform: p, remote: remote, memory: job.Memory, stages: len(job.Stages), views: map[string]*keep{}, taken: scope{},
	}, nil
}

// Close implements [platforms.Platform].
func (p *platform) Close() error {
	p.pool.close()
	return nil
}
