package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// leavesSQL describes each [leaf] of a table, if the user may read all of the table. It takes locks only to count
// their pages, if $2 says so.
const leavesSQL = `
WITH RECURSIVE family(member) AS (
  SELECT oid FROM pg_catalog.pg_class
  WHERE oid = to_regclass($1) AND NOT relrowsecurity AND has_table_privilege(oid, 'SELECT')
  UNION SELECT inhrelid FROM family JOIN pg_catalog.pg_inherits ON inhparent = member
)
SELECT c.oid, n.nspname::text, c.relname::text, a.amname IS NOT DISTINCT FROM 'heap', greatest(c.reltuples, 0)::float8,
  CASE WHEN $2 THEN coalesce(pg_catalog.pg_relation_size(c.oid), 0) / current_setting('block_size')::bigint ELSE 0 END
FROM family JOIN pg_catalog.pg_class c ON c.oid = member JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_catalog.pg_am a ON a.oid = c.relam
WHERE c.relkind <> 'p' ORDER BY c.oid`

// leaf is a relation that stores some of a table's rows: the table itself, a partition or a child.
type leaf struct {
	OID          uint32
	Schema, Name string
	IsHeap       bool
	Rows         float64 // as last counted
	Pages        int64
}

func oidsOf(leaves []leaf) []string {
	return lo.Map(leaves, func(l leaf, _ int) string { return fmt.Sprint(l.OID) })
}

func leavesOf(ctx context.Context, c client, table *operators.Table, withPages bool) ([]leaf, error) {
	rows, _ := c.Query(ctx, leavesSQL, pgx.QueryExecModeExec, qualifiedName(table.Schema, table.Name), withPages)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[leaf])
}

// extent is the pages that a stage reads.
type extent struct {
	pages []int64 // of each leaf that is not pruned
	// members is the condition that a row is in a leaf of the snapshot. A statement reads the partitions that are
	// attached when it starts, whatever its snapshot, so without this some ranges might have a new partition's rows.
	members string
}

// extentOf returns what a [platforms.SoleScan] reads, or nil if that is not to be split.
func (c *conn) extentOf(ctx context.Context, stage *platforms.Stage) (*extent, error) {
	table := platforms.SoleScan(stage.Root).Table
	leaves, err := leavesOf(ctx, c.client(), table, true)
	if len(leaves) == 0 || err != nil {
		return nil, err
	}
	read := &extent{}
	if len(leaves) > 1 || relationOf(table).hasChildren {
		read.members = " AND tableoid = ANY ('{" + strings.Join(oidsOf(leaves), ",") + "}'::oid[])"
		plan, err := c.planOf(ctx, stage)
		if err != nil {
			return nil, err
		}
		scanned := plan.relations(map[string]bool{})
		leaves = slices.DeleteFunc(leaves, func(l leaf) bool { return !scanned[qualifiedName(l.Schema, l.Name)] })
		if stage.Rows[stage.Root] < leastKeptShare*lo.SumBy(leaves, func(l leaf) float64 { return l.Rows }) {
			return nil, nil
		}
	}
	for _, l := range leaves {
		if !l.IsHeap {
			return nil, nil
		}
		read.pages = append(read.pages, l.Pages)
	}
	return read, nil
}

// ranges returns up to so many conditions, of which every row meets exactly one. Each takes the same page numbers from
// every leaf, so a statement can name the table itself, with its privileges, and leave the pruning to the server.
func (e *extent) ranges(parts int) []string {
	pagesBelow := func(bound int64) int64 {
		return lo.SumBy(e.pages, func(pages int64) int64 { return min(pages, bound) })
	}
	most, total := lo.Max(e.pages), lo.Sum(e.pages)
	bounds := []int{0}
	for part := int64(1); part < int64(parts); part++ {
		share := total * part / int64(parts)
		bounds = append(bounds, sort.Search(int(most), func(bound int) bool { return pagesBelow(int64(bound)) >= share }))
	}
	bounds = slices.Compact(bounds)
	conditions := make([]string, len(bounds))
	for i, first := range bounds {
		conditions[i] = fmt.Sprintf("ctid >= '(%d,0)'", first)
		if i+1 < len(bounds) {
			conditions[i] += fmt.Sprintf(" AND ctid < '(%d,0)'", bounds[i+1])
		}
		conditions[i] += e.members
	}
	return conditions
}

// planNode is a node of the server's plan, as EXPLAIN gives it in JSON.
type planNode struct {
	Rows     float64 `json:"Plan Rows"`
	Schema   string
	Relation string `json:"Relation Name"`
	Plans    []planNode
}

func parsePlan(text []byte) (planNode, error) {
	var plans []struct{ Plan planNode }
	err := json.Unmarshal(text, &plans)
	return lo.FirstOrEmpty(plans).Plan, err
}

func (c *conn) planOf(ctx context.Context, stage *platforms.Stage) (planNode, error) {
	statement, err := c.Generator.Query(stage)
	if err != nil {
		return planNode{}, err
	}
	statement.SQL = "EXPLAIN (VERBOSE, FORMAT JSON) " + statement.SQL
	text, err := c.queryText(ctx, statement)
	if err != nil {
		return planNode{}, err
	}
	return parsePlan([]byte(text))
}

// relations adds the quoted names of those that the plan reads to a set, and returns the set.
func (n planNode) relations(names map[string]bool) map[string]bool {
	names[qualifiedName(n.Schema, n.Relation)] = true
	for _, input := range n.Plans {
		input.relations(names)
	}
	return names
}
