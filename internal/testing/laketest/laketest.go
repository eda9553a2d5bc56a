// Package laketest helps the tests of Delta and Iceberg tables. A [User] runs jobs on them, and a [Peer] is another
// program that reads and writes the same tables.
package laketest

import (
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/platforms/delta"
	"github.com/wayang/wayang/platforms/iceberg"
	"github.com/wayang/wayang/platforms/stores/azure"
	"github.com/wayang/wayang/platforms/stores/gcs"
	"github.com/wayang/wayang/platforms/stores/hdfs"
	"github.com/wayang/wayang/platforms/stores/s3"
)

// Formats has the names of the table formats.
var Formats = []string{"delta", "iceberg"}

// NewContext returns a context that has both formats, Iceberg's catalogs and every store.
func NewContext() *wayang.Context {
	return wayang.New(
		wayang.WithTableFormat(delta.Format), wayang.WithTableFormat(iceberg.Format), wayang.WithPaths(true),
		wayang.WithOpener(iceberg.Open, iceberg.Schemes...), wayang.WithStore(s3.Open, "s3"),
		wayang.WithStore(gcs.Open, "gs"), wayang.WithStore(azure.Open, "azblob"), wayang.WithStore(hdfs.Open, "hdfs"))
}

// User runs jobs in a test, which fails if one does.
type User struct {
	*testing.T
	Wayang *wayang.Context
}

// NewUser returns a user with a [NewContext].
func NewUser(t *testing.T) User {
	u := User{t, NewContext()}
	t.Cleanup(func() { u.Check(u.Wayang.Close()) })
	return u
}

// Check ends the test at an error.
func (u User) Check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// ExpectError checks that an error's text has all of some parts.
func (u User) ExpectError(err error, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			u.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// Engine returns the URL of an engine of .ci/engines, or skips the test.
func (u User) Engine(name string) string {
	u.Helper()
	address := os.Getenv("WAYANG_TEST_" + name)
	if address == "" {
		u.Skip("WAYANG_TEST_" + name + " is not set; see .ci/engines")
	}
	return address
}

// TryRows returns a table's rows as sorted lines of CSV, with semicolons between them.
func (u User) TryRows(table *wayang.Table) (string, error) {
	var text strings.Builder
	err := table.ToWriter(&text, "csv", wayang.WriteOptions{RawFormulas: true}).Run(u.Context())
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")[1:]
	slices.Sort(lines)
	return strings.Join(lines, ";"), err
}

// Rows is [User.TryRows] for a table that must be readable.
func (u User) Rows(table *wayang.Table) string {
	u.Helper()
	text, err := u.TryRows(table)
	u.Check(err)
	return text
}

// Expect checks a table's [User.Rows].
func (u User) Expect(table *wayang.Table, want string) {
	u.Helper()
	if got := u.Rows(table); got != want {
		u.Errorf("got the rows\n%s\nwant\n%s", got, want)
	}
}

// ExpectFailure checks the error with which a table cannot be read.
func (u User) ExpectFailure(table *wayang.Table, parts ...string) {
	u.Helper()
	_, err := u.TryRows(table)
	u.ExpectError(err, parts...)
}

// Glob returns the paths that match the pattern which some parts make.
func (u User) Glob(parts ...string) []string {
	u.Helper()
	paths, err := filepath.Glob(filepath.Join(parts...))
	u.Check(err)
	return paths
}

// Table is a lake table, which need not exist yet.
type Table struct {
	User
	Format string
	Path   string // of its folder; empty for a table of a catalog
	// Catalog is the URL of the catalog that the user knows as lake, and Name is the table's namespace and name there.
	Catalog, Name string
}

// NewTable returns a table in a new local folder.
func (u User) NewTable(format string) Table {
	return Table{User: u, Format: format, Path: filepath.Join(u.TempDir(), "table")}
}

// NewTableOn returns a table in a new folder of the store that an engine of .ci/engines serves.
func (u User) NewTableOn(format, engine string) Table {
	root, err := url.Parse(u.Engine(engine))
	u.Check(err)
	u.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	if root.Scheme == "azblob" {
		u.createContainer(root)
	}
	root.Path = "/lake-" + rand.Text()
	return Table{User: u, Format: format, Path: root.String()}
}

// createContainer makes the container of a URL, since Azure's emulator starts without any.
func (u User) createContainer(root *url.URL) {
	key, _ := root.User.Password()
	credential, err := container.NewSharedKeyCredential(root.User.Username(), key)
	u.Check(err)
	client, err := container.NewClientWithSharedKeyCredential(root.Query().Get("endpoint")+"/"+root.Host, credential, nil)
	u.Check(err)
	_, err = client.Create(u.Context(), nil)
	if !bloberror.HasCode(err, bloberror.ContainerAlreadyExists) {
		u.Check(err)
	}
}

// NewSharedTable returns a table that a [Peer] can write too. pyiceberg commits only through a catalog.
func (u User) NewSharedTable(format string) Table {
	if format == "delta" {
		return u.NewTable(format)
	}
	t := Table{User: u, Format: format, Catalog: u.Engine("ICEBERG"), Name: "n" + strings.ToLower(rand.Text()) + ".t"}
	u.Check(u.Wayang.Connect("lake", t.Catalog))
	return t
}

// Address returns the table as [wayang.Context.TableHistory] takes it.
func (t Table) Address() string {
	if t.Path == "" {
		return "lake." + t.Name
	}
	return t.Path
}

// Query returns the rows of a query in which $table stands for the table.
func (t Table) Query(query string, args ...any) *wayang.Table {
	name := t.Address()
	if t.Path != "" {
		name = "'" + name + "'"
	}
	return t.Wayang.SQL(strings.ReplaceAll(query, "$table", name), args...)
}

// All returns the table's rows.
func (t Table) All() *wayang.Table { return t.Query("SELECT * FROM $table") }

// Writing returns the job that writes the rows of a [Table.Query]. An upsert goes by the column id.
func (t Table) Writing(mode wayang.WriteMode, query string, partitionBy ...string) *wayang.Job {
	var key []string
	if mode == wayang.Upsert {
		key = []string{"id"}
	}
	if t.Path == "" {
		return t.Query(query).ToTable(t.Address(), mode, key...)
	}
	options := wayang.WriteOptions{Format: t.Format, Mode: mode, Key: key, PartitionBy: partitionBy}
	return t.Query(query).ToFile(t.Path, options)
}

// Write runs [Table.Writing].
func (t Table) Write(mode wayang.WriteMode, query string, partitionBy ...string) {
	t.Helper()
	t.Check(t.Writing(mode, query, partitionBy...).Run(t.Context()))
}

// Versions returns the table's history, the newest first.
func (t Table) Versions() []wayang.TableVersion {
	t.Helper()
	versions, err := t.Wayang.TableHistory(t.Context(), t.Address())
	t.Check(err)
	return versions
}
