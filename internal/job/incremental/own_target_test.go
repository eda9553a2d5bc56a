package incremental_test

import (
	"fmt"
	"testing"

	"github.com/wayang/wayang"
)

func TestAJobReadsItsOwnTargetBeforeItExists(t *testing.T) {
	for name, c := range map[string]struct{ steps, mode, columns, want string }{
		"anti join": {`
		- table: src.orders
		- join: {with: old, using: id, kind: anti}`, "mode: append", "id", "1 2 3"},
		"greatest value": {`
		- sql: SELECT id, v FROM src.orders WHERE id > (SELECT coalesce(max(id), 0) FROM old)`,
			"mode: append", "id", "1 2 3"},
		"running total": {`
		- table: src.orders
		- incremental: {cursor: id}
		- aggregate: {by: [v], values: {added: count(*)}}
		- join: {with: old, using: v, kind: left}
		- select: [v, "added + coalesce(old.total, 0) AS total"]`, "mode: upsert, key: [v]", "v, total", "a,2 b,1"},
		"union": {`
		- table: src.orders
		- incremental: {cursor: id}
		- select: [id, v]
		- sql: SELECT * FROM old UNION ALL SELECT * FROM mart`, "mode: replace", "id", "1 2 3"},
	} {
		t.Run(name, func(t *testing.T) {
			forEachTarget(t, func(w *world, to target) {
				if c.mode == "mode: replace" && to.format != "" {
					w.file("mart/.keep", "")
				}
				datasets := fmt.Sprintf("\n\told:\n\t\t- %s\n\tmart:%s\n\t\t- %s", to.readStep(), c.steps, to.step(c.mode))
				w.exec("INSERT INTO orders (id, v) VALUES (1, 'a'), (2, 'b')")
				w.run(w.pipeline(datasets))
				w.exec("INSERT INTO orders (id, v) VALUES (3, 'a')")
				w.run(w.pipeline(datasets))
				w.want(to.rows(), c.columns, c.want)
				w.run(w.pipeline(datasets, wayang.WithFullRefresh()))
				w.want(to.rows(), c.columns, c.want)
			})
		})
	}
}

func TestOnlyATargetMayBeAbsent(t *testing.T) {
	w := newWorld(t)
	orders, appending := w.Table("src.orders"), wayang.WriteOptions{Mode: wayang.Append}
	w.fails(orders.JoinUsing(w.Read("laek"), "id").Select("id").ToFile("lake", appending), "laek: file does not exist")
	w.fails(w.Table("src.marts").ToTable("src.mart", wayang.Append), `unknown table "src.marts"`)
	misspelled := w.Read("lake").Filter("idd > 0").Select("id")
	w.fails(orders.JoinUsing(misspelled, "id").ToFile("lake", appending), `unknown column "idd"`)
	w.run(orders.Except(w.Read("lake")).ToFile("lake", appending))
}

// The totals come from the lake's rows and the new ones. A kill between the commits leaves them ahead of the lake.
func TestAnOutputThatReadsAnotherFollowsIt(t *testing.T) {
	w := newWorld(t)
	rows := newOrders(w.Context).Select("id")
	lake := rows.ToFile("lake", wayang.WriteOptions{Mode: wayang.Append})
	totals := w.Read("lake").UnionAll(rows).Aggregate("count(*) AS n").ToTable("src.totals", wayang.Replace)
	w.exec("INSERT INTO orders VALUES (1, 'a', '2026-01-01')")
	w.run(lake, totals)
	w.exec("INSERT INTO orders VALUES (2, 'a', '2026-01-02')")
	w.run(totals)
	w.exec("INSERT INTO orders VALUES (3, 'a', '2026-01-03')")
	w.run(lake, totals)
	w.want(w.Table("src.totals"), "n", "3")
}
