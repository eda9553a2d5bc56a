package spark

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/wayang/wayang/platforms/spark/internal/connect"
)

const (
	mostIdle               = 4
	leastMajor, leastMinor = 4, 1
)

// settings are those on which the dialect's meaning rests, whatever the server's own are.
var settings = map[string]string{
	"spark.sql.ansi.enabled":                               "true",
	"spark.sql.ansi.doubleQuotedIdentifiers":               "false",
	"spark.sql.ansi.enforceReservedKeywords":               "false",
	"spark.sql.session.timeZone":                           "UTC",
	"spark.sql.timestampType":                              "TIMESTAMP_LTZ",
	"spark.sql.caseSensitive":                              "true",
	"spark.sql.crossJoin.enabled":                          "true",
	"spark.sql.decimalOperations.allowPrecisionLoss":       "false",
	"spark.sql.legacy.statisticalAggregate":                "false",
	"spark.sql.legacy.timeParserPolicy":                    "CORRECTED",
	"spark.sql.parser.escapedStringLiterals":               "false",
	"spark.sql.datetime.java8API.enabled":                  "true",
	"spark.sql.execution.arrow.useLargeVarTypes":           "false",
	"spark.sql.execution.arrow.compression.codec":          "none",
	"spark.sql.files.ignoreCorruptFiles":                   "false",
	"spark.sql.files.ignoreMissingFiles":                   "false",
	"spark.sql.files.maxRecordsPerFile":                    "0",
	"spark.sql.parquet.datetimeRebaseModeInRead":           "CORRECTED",
	"spark.sql.parquet.int96RebaseModeInRead":              "CORRECTED",
	"spark.sql.parquet.datetimeRebaseModeInWrite":          "CORRECTED",
	"spark.sql.parquet.outputTimestampType":                "TIMESTAMP_MICROS",
	"spark.sql.parquet.fieldId.write.enabled":              "true",
	"spark.sql.parquet.writeLegacyFormat":                  "false",
	"spark.sql.execution.topKSortFallbackThreshold":        "1000000",
	"spark.sql.legacy.parameterSubstitution.constantsOnly": "false",
	"spark.sql.variable.substitute":                        "false", // or ${…} in a text would be replaced
	"spark.sql.optimizer.excludedRules": strings.Join([]string{
		"org.apache.spark.sql.catalyst.optimizer.ReorderAssociativeOperator", // it changes which sums overflow
	}, ","),
}

// remote is a session on the server, which serves one job at a time.
type remote struct {
	*connect.Session
	mu        sync.Mutex
	artifacts map[string]bool
}

// ship uploads a file unless the session has one of that name already, as from an earlier job.
func (r *remote) ship(ctx context.Context, name string, read func() ([]byte, error)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.artifacts[name] {
		return nil
	}
	data, err := read()
	if err == nil {
		err = r.AddArtifact(ctx, name, data)
	}
	r.artifacts[name] = err == nil
	return err
}

// pool keeps sessions between jobs, since Spark compiles each session's code afresh.
type pool struct {
	address connect.Address

	mu     sync.Mutex
	idle   []*remote
	closed bool
}

func (p *pool) take(ctx context.Context) (*remote, error) {
	for r := p.takeIdle(); r != nil; r = p.takeIdle() {
		if r.Configure(ctx, nil) == nil { // it may have expired, or the server been restarted
			return r, nil
		}
		r.Close(ctx)
	}
	session, err := connect.NewSession(p.address)
	if err != nil {
		return nil, err
	}
	if err = checkVersion(ctx, session); err == nil {
		err = session.Configure(ctx, settings)
	}
	if err != nil {
		session.Close(ctx)
		return nil, err
	}
	return &remote{Session: session, artifacts: map[string]bool{}}, nil
}

func checkVersion(ctx context.Context, session *connect.Session) error {
	version, err := session.Version(ctx)
	if err != nil {
		return err
	}
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor)
	if major < leastMajor || major == leastMajor && minor < leastMinor {
		return fmt.Errorf("the server is Spark %s, but %d.%d or later is needed", version, leastMajor, leastMinor)
	}
	return nil
}

func (p *pool) takeIdle() (r *remote) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		r, p.idle = p.idle[last], p.idle[:last]
	}
	return r
}

// put takes back a session that holds nothing of its job.
func (p *pool) put(ctx context.Context, r *remote) {
	p.mu.Lock()
	kept := !p.closed && len(p.idle) < mostIdle
	if kept {
		p.idle = append(p.idle, r)
	}
	p.mu.Unlock()
	if !kept {
		r.Close(ctx)
	}
}

func (p *pool) close() {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.closed = nil, true
	p.mu.Unlock()
	for _, r := range idle {
		r.Close(context.Background())
	}
}
