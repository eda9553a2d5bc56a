package platformtest

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/internal/testing/randomquery"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/local"
)

// world is one set of tables, with a copy of each wherever it can be stored.
type world struct {
	*testing.T
	files   *kit
	memory  *memory
	engines []platforms.Platform
	homes   map[string][]string           // the schemas that have each table
	options map[string]wayang.ReadOptions // with which each table's file is read
}

func newWorld(t *testing.T, engines map[string]Engine, tables []literalTable) *world {
	w := &world{T: t, files: newKit(t, Engine{}, ""), memory: &memory{Platform: local.New()},
		homes: map[string][]string{}, options: map[string]wayang.ReadOptions{}}
	for _, table := range tables {
		asText, types := withTextForSubtypes(table)
		w.files.store(t, table.name, wayang.New().SQL(asText.query()))
		w.options[table.name] = wayang.ReadOptions{Types: types}
		w.memory.add(t, table.name, w.read(wayang.New(), table.name))
		w.homes[table.name] = []string{catalog.DefaultSchema, memoryName}
	}
	for _, name := range slices.Sorted(slices.Values(lo.Keys(engines))) {
		k := newKit(t, engines[name], name)
		for _, table := range tables {
			if !k.Tables && k.Load == nil {
				break
			}
			if len(w.options[table.name].Types) > 0 && !k.platform.Profile().TextSubtypes {
				continue // it would give the columns back as other types
			}
			if err := k.tryStore(t, table.name, w.read(k.onGo(), table.name)); err != nil {
				t.Logf("%s does not hold the table %s: %v", name, table.name, err)
			} else {
				w.homes[table.name] = append(w.homes[table.name], name)
			}
		}
		w.engines = append(w.engines, remembering(t, k.platform))
	}
	return w
}

func (w *world) read(c *wayang.Context, table string) *wayang.Table {
	return c.Read(w.files.fileOf(table), w.options[table])
}

// withTextForSubtypes returns a table that has TEXT in place of the types that Parquet lacks, and those types.
func withTextForSubtypes(table literalTable) (literalTable, map[string]operators.Type) {
	lacked := map[string]operators.Type{
		"NUMERIC": operators.AnyDecimal, "CITEXT": operators.CIText, "CHAR(3)": operators.Char(3), "JSONB": operators.JSONB,
		randomquery.EnumName: operators.Enum(randomquery.EnumName, randomquery.EnumLabels),
	}
	types := map[string]operators.Type{}
	table.types = slices.Clone(table.types)
	for i, name := range table.types {
		if t, ok := lacked[name]; ok {
			types[table.columns[i]], table.types[i] = t, "TEXT"
		}
	}
	return table, types
}

// placement is a way to run a query.
type placement struct {
	name    string
	home    string // where tables are read, or "" for anywhere
	options []wayang.Option
	filter  acceptFilter
	lies    statisticsFunc
}

func (w *world) placements(random *rand.Rand) []placement {
	onGo, asWritten := wayang.WithPlacement(platforms.Go), wayang.WithoutRewrites()
	all := []placement{
		{name: "go", home: catalog.DefaultSchema, options: []wayang.Option{onGo}},
		{name: "go, no rewrites", home: memoryName, options: []wayang.Option{onGo, asWritten}},
		{name: "split, free choice"},
		{name: "split, false statistics and costs", lies: falseStatistics(random), options: []wayang.Option{
			wayang.WithCostModel(&falseCosts{random, map[[2]string]float64{}}),
		}},
	}
	for _, engine := range w.engines {
		name := engine.Profile().Name
		on := wayang.WithPlacement(name)
		all = append(all,
			placement{name: name, home: name, options: []wayang.Option{on}},
			placement{name: name + ", no rewrites", home: name, options: []wayang.Option{on, asWritten}})
	}
	if len(w.engines) > 0 {
		on := wayang.WithPlacement(w.engines[random.IntN(len(w.engines))].Profile().Name)
		options := []wayang.Option{on, asWritten}[:1+random.IntN(2)]
		all = append(all, placement{name: "split, cut at random", filter: decliningSome(random), options: options})
	}
	return all
}

func (w *world) context(p placement) *wayang.Context {
	c := wayang.New(p.options...)
	for table := range w.homes {
		c.AddFiles(table, w.files.fileOf(table), w.options[table])
	}
	w.memory.statistics = p.lies
	check(w.T, c.AddPlatform(w.memory))
	for _, engine := range w.engines {
		check(w.T, c.AddPlatform(steer(engine, p.filter, p.lies)))
	}
	return c
}

// schemas returns a function that says where to read a table.
func (w *world) schemas(p placement, random *rand.Rand) func(table string) string {
	return func(table string) string {
		homes := w.homes[table]
		switch {
		case slices.Contains(homes, p.home):
			return p.home
		case p.home != "":
			return catalog.DefaultSchema
		case p.lies != nil:
			homes = homes[1:] // files tell the truth
		}
		return homes[random.IntN(len(homes))]
	}
}

// decliningSome makes stages end at any kind of node.
func decliningSome(random *rand.Rand) acceptFilter {
	return func(node operators.Node, verdict error) error {
		if _, isScan := node.(*operators.Scan); !isScan && random.IntN(3) == 0 {
			return errSteered
		}
		return verdict
	}
}

// falseStatistics makes tables seem large and unlike each other, so that the optimizer sends keys and aggregates early.
func falseStatistics(random *rand.Rand) statisticsFunc {
	return func(table *operators.Table) *platforms.Statistics {
		rows := math.Pow(10, float64(1+random.IntN(7)))
		columns := make([]platforms.ColumnStatistics, len(table.Fields))
		for i := range columns {
			columns[i].Distinct, columns[i].Indexed = math.Ceil(math.Pow(rows, random.Float64())), random.IntN(4) == 0
		}
		return &platforms.Statistics{Rows: rows, Exact: true, Columns: columns}
	}
}

// falseCosts gives each kind of work on each platform a price of its own, and nothing a fixed one.
type falseCosts struct {
	random *rand.Rand
	prices map[[2]string]float64
}

func (c *falseCosts) Cost(platform *platforms.Profile, usage platforms.Usage) float64 {
	key := [2]string{platform.Name, string(usage.Work)}
	if c.prices[key] == 0 {
		c.prices[key] = math.Pow(100, c.random.Float64())
	}
	if usage.Work == platforms.ScanWork { // no plan avoids it, so it would only hide what a rewrite saves
		return 0
	}
	return c.prices[key] * (usage.Rows + usage.Values)
}

// remembered is a catalog that has been read once, to spare thousands of queries the trouble.
type remembered struct {
	platforms.Platform
	names      []platforms.TableName
	tables     map[platforms.TableName]*operators.Table
	statistics map[*operators.Table]*platforms.Statistics
}

func remembering(t *testing.T, platform platforms.Platform) platforms.Platform {
	catalog, ok := platform.(platforms.Catalog)
	if !ok {
		return platform
	}
	names, err := catalog.Tables(t.Context())
	check(t, err)
	r := remembered{platform, nil, map[platforms.TableName]*operators.Table{},
		map[*operators.Table]*platforms.Statistics{}}
	for _, name := range names {
		if name.Default || name.Schema == "" {
			table, err := catalog.Table(t.Context(), name)
			check(t, err)
			r.names, r.tables[name] = append(r.names, name), table
			r.statistics[table], err = catalog.Statistics(t.Context(), table)
			check(t, err)
		}
	}
	return r
}

func (r remembered) Tables(context.Context) ([]platforms.TableName, error) { return r.names, nil }

func (r remembered) Table(_ context.Context, name platforms.TableName) (*operators.Table, error) {
	return r.tables[name], nil
}

func (r remembered) Statistics(_ context.Context, table *operators.Table) (*platforms.Statistics, error) {
	return r.statistics[table], nil
}
