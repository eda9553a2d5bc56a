package postgres

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// handOver has a cluster fetch a stage's rows at the job's snapshot, or returns false if it cannot. Behind a pooler it
// cannot, since the cluster might wait for the connection that keeps the snapshot.
func (c *conn) handOver(ctx context.Context, stage *platforms.Stage, take *platforms.Take) (bool, error) {
	options, list := c.jdbcOptions(), plainColumns(stage.Root.Columns())
	if c.behind != nil || options == nil || list == "" || len(stage.Inputs) > 0 {
		return false, nil
	}
	whole, err := c.Generator.Query(stage)
	if err != nil || strings.Contains(whole.SQL, "?") { // which JDBC takes for a parameter
		return false, err
	}
	if !c.inTransaction() {
		defer c.endTransaction(ctx)
		if err := c.takeSnapshot(ctx, tablesOf(stage)); err != nil {
			return false, err
		}
	}
	conditions, err := c.partsOf(ctx, stage, take.Parts)
	if err != nil {
		return false, err
	}
	setup := "SET TRANSACTION " + repeatableRead + "; SET TRANSACTION SNAPSHOT " + sqlgen.QuoteText(c.snapshot.id) + "; "
	rows := platforms.Handover{Options: options, Setup: setup + c.wire.CustomData()[settingsKey].(string) + mayIdleSQL}
	for _, condition := range conditions {
		dialect := *c.Dialect
		dialect.Parameter = inlineParameter
		dialect.Validate = func(columns []sqlgen.Origin) string { return both(condition, validate(columns)) }
		statement, err := sqlgen.Generator{Platform: c.Platform, Dialect: &dialect}.Query(stage)
		if err != nil {
			return false, err
		}
		names := strings.Join(columnNames(len(stage.Root.Columns())), ", ")
		rows.Queries = append(rows.Queries, fmt.Sprintf("SELECT %s FROM (\n%s\n) AS q(%s)", list, statement.SQL, names))
	}
	_, err = take.Fetch(ctx, rows)
	return true, err
}

// partsOf returns the conditions that split a stage, or one empty condition.
func (c *conn) partsOf(ctx context.Context, stage *platforms.Stage, most int) ([]string, error) {
	parts := sharers(stage, most)
	if parts < 2 {
		return []string{""}, nil
	}
	read, err := c.extentOf(ctx, stage)
	if read == nil || err != nil {
		return []string{""}, explain(ctx, err)
	}
	return read.ranges(parts), nil
}

func tablesOf(stage *platforms.Stage) (tables []*operators.Table) {
	for _, n := range operators.PostOrder(stage.Root) {
		if scan, ok := n.(*operators.Scan); ok {
			tables = append(tables, scan.Table)
		}
	}
	return tables
}

func inlineParameter(_ int, l *operators.Literal) string {
	return castTo(sqlgen.QuoteText(operators.FormatValue(l.Of, l.Value)), l.Of)
}

func columnNames(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = "c" + strconv.Itoa(i+1)
	}
	return names
}

// plainColumns returns the select list that gives some columns in types which JDBC carries exactly, or "" if there is none.
func plainColumns(columns []operators.Column) string {
	list := columnNames(len(columns))
	for i, name := range list {
		var sql string
		switch t := columns[i].Type; {
		case t.Kind == operators.KindDate:
			sql = finiteOr(name, name+" - date '1970-01-01'", scalar.InfiniteDate)
		case t.IsTimestamp():
			sql = finiteOr(name, "CAST(extract(epoch FROM "+name+") * 1000000 AS bigint)", scalar.InfiniteTimestamp)
		case t.IsPlainText(), t.IsFixedPoint(), t.IsFloat(), t.Kind == operators.KindBoolean, t.Kind == operators.KindBytes:
			sql = castTo(name, t)
		case t.Kind == operators.KindText:
			sql = outputText(name, t)
		default:
			return ""
		}
		list[i] = sql + " AS " + name
	}
	return strings.Join(list, ", ")
}

func finiteOr(column, number string, infinite int64) string {
	return fmt.Sprintf("CASE %s WHEN 'infinity' THEN %d WHEN '-infinity' THEN %d ELSE %s END",
		column, infinite, -infinite, number)
}

// jdbcOptions says how the JDBC driver connects as this platform does. It returns nil if the URL has several hosts, or
// needs a socket or a file of this machine.
func (p *platform) jdbcOptions() map[string]string {
	config := p.pool.Config().ConnConfig
	isElsewhere := func(f *pgconn.FallbackConfig) bool { return f.Host != config.Host || f.Port != config.Port }
	if network, _ := pgconn.NetworkAddress(config.Host, config.Port); network != "tcp" {
		return nil
	}
	tls := config.TLSConfig
	if slices.ContainsFunc(config.Fallbacks, isElsewhere) || tls != nil && (tls.RootCAs != nil || len(tls.Certificates) > 0) {
		return nil
	}
	address := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	options := map[string]string{
		"driver": "org.postgresql.Driver", "url": "jdbc:postgresql://" + address + "/" + url.QueryEscape(config.Database),
		"user": config.User, "password": config.Password, "ApplicationName": config.RuntimeParams["application_name"],
		"options": p.startupOptions(),
	}
	switch {
	case len(config.Fallbacks) > 0:
		options["sslmode"] = "prefer"
	case tls == nil:
		options["sslmode"] = "disable"
	case tls.InsecureSkipVerify && tls.VerifyPeerCertificate == nil:
		options["sslmode"] = "require"
	default:
		options["sslmode"], options["sslfactory"] = "verify-full", "org.postgresql.ssl.DefaultJavaSSLFactory"
	}
	return options
}

// startupOptions returns the URL's settings in the form of libpq's parameter options. The cluster's wait for a lock
// has an end, because it may be behind a session that waits for this job.
func (p *platform) startupOptions() string {
	escapes := strings.NewReplacer(`\`, `\\`, " ", `\ `)
	options := "-c lock_timeout=60s"
	for _, name := range slices.Sorted(maps.Keys(p.urlSettings)) {
		options += " -c " + escapes.Replace(name+"="+p.urlSettings[name])
	}
	return options
}
