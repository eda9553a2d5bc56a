package pgcatalog

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// The OIDs that are the same in every PostgreSQL, and those of the one role and the one database.
const (
	postgresSchemaOID int64 = 11
	roleOID           int64 = 10
	databaseOID       int64 = 16384
	tablespaceOID     int64 = 1663
	heapOID           int64 = 2
)

// informationSchemaOID is as in PostgreSQL 15.
const informationSchemaOID int64 = 13207

// Each holder has a block of OIDs, so that an OID tells which platform to ask. Block 0 has the built-in objects. No OID
// reaches 2^31, because many clients hold one in a signed integer.
const (
	blockSize int64 = 1 << 24
	blocks    int64 = 128
)

// holder is the default schema or a platform.
type holder struct {
	name    string
	first   int64    // of its block of OIDs
	listing *listing // nil until it is needed
}

// listing is a holder's schemas and tables.
type listing struct {
	schemas   []schema
	relations []*relation
	byOID     map[int64]*relation
	byName    map[qualified]*relation
	err       error // why it lacks the tables
}

type qualified struct{ schema, name string }

type schema struct {
	oid  int64
	name string
}

// relation is a table or a view.
type relation struct {
	catalog.Name
	oid        int64
	schema     schema
	definition *definition                       // of a system table
	fields     func() ([]operators.Field, error) // opens it
}

func newListing() *listing {
	return &listing{byOID: map[int64]*relation{}, byName: map[qualified]*relation{}}
}

func (l *listing) add(r *relation) {
	l.relations = append(l.relations, r)
	l.byOID[r.oid], l.byName[qualified{r.schema.name, r.Name.Name}] = r, r
}

var systemListing = sync.OnceValue(func() *listing {
	l := newListing()
	l.schemas = []schema{{postgresSchemaOID, catalog.PostgresSchema}, {informationSchemaOID, catalog.InformationSchema}}
	for _, d := range definitions() {
		at := slices.IndexFunc(l.schemas, func(s schema) bool { return s.name == d.schema })
		name := catalog.Name{Holder: d.schema, TableName: platforms.TableName{Name: d.name, View: d.view}}
		fields := func() ([]operators.Field, error) { return d.fields(), nil }
		l.add(&relation{Name: name, oid: d.oid, schema: l.schemas[at], definition: d, fields: fields})
	}
	return l
})

// numbering gives names numbers below a limit. A name has the same number in every process, unless an earlier name has
// the same hash.
type numbering struct {
	limit int64
	taken map[int64]bool
}

func (n numbering) next(name string) int64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	number := int64(hash.Sum64() % uint64(n.limit-1))
	for n.taken[number] && int64(len(n.taken)) < n.limit {
		number = (number + 1) % n.limit
	}
	n.taken[number] = true
	return number
}

// allHolders returns the holders without listing them.
func (s *System) allHolders() []*holder {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inspector != nil {
		return s.holders
	}
	s.inspector = s.config.Inspect()
	numbers := numbering{blocks - 1, map[int64]bool{}}
	for _, name := range s.inspector.Catalog().Holders() {
		s.holders = append(s.holders, &holder{name: name, first: (1 + numbers.next(name)) * blockSize})
	}
	return s.holders
}

// list returns a holder's listing. A platform that is down has its default schema, and no tables.
func (s *System) list(h *holder) *listing {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h.listing != nil {
		return h.listing
	}
	l, numbers := newListing(), numbering{blockSize, map[int64]bool{}}
	schemas := map[string]schema{}
	schemaNamed := func(name string) schema {
		if _, known := schemas[name]; !known {
			schemas[name] = schema{h.first + numbers.next(name), name}
			l.schemas = append(l.schemas, schemas[name])
		}
		return schemas[name]
	}
	schemaNamed(h.name)
	var names []catalog.Name
	names, l.err = s.inspector.Catalog().All(s.ctx, h.name)
	slices.SortStableFunc(names, func(a, b catalog.Name) int { return strings.Compare(a.Name, b.Name) })
	for _, name := range names {
		r := &relation{Name: name, schema: schemaNamed(name.FlatSchema()), oid: h.first + numbers.next(name.Quoted())}
		r.fields = sync.OnceValues(func() ([]operators.Field, error) { return s.open(name) })
		l.add(r)
	}
	h.listing = l
	return l
}

func (s *System) open(name catalog.Name) ([]operators.Field, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inspector.FieldsOf(name)
}

// listingOf returns the listing that has the object with an OID, if there is such an object.
func (s *System) listingOf(oid int64) *listing {
	if oid < blockSize {
		return systemListing()
	}
	for _, h := range s.allHolders() {
		if oid/blockSize == h.first/blockSize {
			return s.list(h)
		}
	}
	return systemListing()
}

// relation returns the table or view with an OID, or nil.
func (s *System) relation(oid int64) *relation { return s.listingOf(oid).byOID[oid] }

func (s *System) schema(oid int64) (schema, bool) {
	return lo.Find(s.listingOf(oid).schemas, func(candidate schema) bool { return candidate.oid == oid })
}

// listingNamed returns the listing that has the schema of that name, if there is such a schema.
func (s *System) listingNamed(schema string) *listing {
	for _, h := range s.allHolders() {
		if schema == h.name || strings.HasPrefix(schema, h.name+".") {
			return s.list(h)
		}
	}
	return systemListing()
}

func (s *System) schemaNamed(name string) (schema, bool) {
	return lo.Find(s.listingNamed(name).schemas, func(candidate schema) bool { return candidate.name == name })
}

// find returns the table that a query would read under a name.
func (s *System) find(parts []compiler.Identifier) (*relation, error) {
	s.allHolders()
	s.mu.Lock()
	name, err := s.inspector.Catalog().Find(s.ctx, parts, s.config.SearchPath)
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	l := s.listingNamed(name.Holder)
	if r := l.byName[qualified{name.FlatSchema(), name.Name}]; r != nil {
		return r, nil
	}
	// A table of a default schema can be found under that schema's own name too.
	r, found := lo.Find(l.relations, func(r *relation) bool {
		return r.Schema == name.Schema && r.Name.Name == name.Name
	})
	if !found {
		return nil, fmt.Errorf("%w %q", catalog.ErrUnknownTable, name)
	}
	return r, nil
}

// isVisible reports whether a table's own name is enough to find it.
func (s *System) isVisible(r *relation) bool {
	onPath := slices.ContainsFunc(s.config.SearchPath, func(name string) bool {
		return strings.EqualFold(name, r.schema.name) || strings.EqualFold(name, r.Holder+"."+r.Schema)
	})
	if !onPath && (r.schema.name != r.Holder || r.schema.oid == informationSchemaOID) {
		return false
	}
	found, _ := s.find([]compiler.Identifier{{Name: r.Name.Name, Quoted: true}})
	return found == r
}

// searchedSchemas returns the schemas in which a bare name is looked for, in order.
func (s *System) searchedSchemas() []string {
	var names []string
	for _, name := range s.config.SearchPath {
		if _, exists := s.schemaNamed(name); exists {
			names = append(names, name)
		}
	}
	for _, h := range s.allHolders() {
		names = append(names, h.name)
	}
	return lo.Uniq(names)
}
