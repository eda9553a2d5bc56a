//go:build unix

package soak

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/laketest"
)

var (
	lakeKills = flag.Int("lake-kills", 4, "writers to kill, for each lake format")
	lakeRaces = flag.Int("lake-races", 4, "races with a peer's writer, for each lake format")
)

// Half of the writers are killed on disk, and half on S3.
func TestLakesSurviveKills(t *testing.T) {
	for _, format := range laketest.Formats {
		for _, store := range []string{"disk", "S3"} {
			t.Run(format+"/"+store, func(t *testing.T) {
				table := laketest.NewUser(t).NewTable(format)
				if store != "disk" {
					table = table.NewTableOn(format, store)
				}
				s := newSoak(t, target{Path: table.Path, Format: format})
				for s.killed < *lakeKills/2 {
					s.kill()
				}
				for range *lakeKills/10 + 1 {
					s.race()
				}
				_, err := table.Wayang.ExpireTable(t.Context(), table.Path, time.Now().Add(time.Hour))
				must(t, err)
				s.expect([]state{s.state})
				t.Logf("%d kills, of which %d came after the commit; %d reads meanwhile", s.killed, s.killedLate, s.reads)
			})
		}
	}
}

// change is one side of a race: it appends a new row, or upserts one of the first few.
type change struct {
	upserts   bool
	id, value int
}

const sharedKeys = 4

func drawChange(random *rand.Rand, value int) change {
	if random.IntN(2) == 0 {
		return change{false, sharedKeys + value, value}
	}
	return change{true, random.IntN(sharedKeys), value}
}

func (c change) byUs(table laketest.Table) error {
	mode := wayang.Append
	if c.upserts {
		mode = wayang.Upsert
	}
	row := fmt.Sprintf("SELECT %d AS id, %d AS part, %d AS value", c.id, c.id%2, c.value)
	return table.Writing(mode, row).Run(table.Context())
}

func (c change) by(peer *laketest.Peer) error {
	method := "append"
	if c.upserts {
		method = "upsert"
	}
	return peer.TryDo("t.%s([dict(id=%d, part=%d, value=%d)])", method, c.id, c.id%2, c.value)
}

// with returns the values by id after some changes.
func with(values map[int]int, changes ...change) map[int]int {
	values = maps.Clone(values)
	for _, c := range changes {
		values[c.id] = c.value
	}
	return values
}

func asRows(values map[int]int) string {
	var lines []string
	for id, value := range values {
		lines = append(lines, fmt.Sprintf("%d,%d,%d", id, id%2, value))
	}
	slices.Sort(lines)
	return strings.Join(lines, ";")
}

func TestLakesRaceWithPeers(t *testing.T) {
	peer := laketest.NewUser(t).StartPython()
	for _, format := range laketest.Formats {
		t.Run(format, func(t *testing.T) {
			table := laketest.NewUser(t).NewSharedTable(format)
			racePeer(table, peer.As(table.User))
		})
	}
}

func racePeer(table laketest.Table, peer *laketest.Peer) {
	peer.Open(table)
	peer.Do(`t.create(pa.schema({name: pa.int64() for name in ("id", "part", "value")}), "part")`)
	values := map[int]int{}
	for id := range sharedKeys {
		table.Check(change{id: id}.byUs(table))
		values[id] = 0
	}
	random, window := rand.New(rand.NewPCG(*seed, 0)), time.Millisecond
	var weLost, theyLost int
	for round := range *lakeRaces {
		ours, theirs := drawChange(random, 2*round+1), drawChange(random, 2*round+2)
		start, outcome := time.Now(), make(chan error)
		var took time.Duration
		go func() {
			err := theirs.by(peer)
			took = time.Since(start)
			outcome <- err
		}()
		time.Sleep(time.Duration(random.Float64() * float64(window))) // we are quicker, and would always come first
		ourFailure, theirFailure := ours.byUs(table), <-outcome
		window = took
		committed := []change{ours, theirs}
		switch {
		case ourFailure != nil && (theirFailure != nil || !ours.upserts):
			table.Fatalf("%v failed with %v, and the peer's %v with %v", ours, ourFailure, theirs, theirFailure)
		case ourFailure != nil:
			committed, weLost = committed[1:], weLost+1
		case theirFailure != nil:
			committed, theyLost = committed[:1], theyLost+1
		}
		got, before := table.Rows(table.All()), values
		values = with(before, committed...)
		if got != asRows(values) {
			slices.Reverse(committed)
			values = with(before, committed...)
		}
		if got != asRows(values) {
			table.Fatalf("after %v on %v, the table has %s", committed, before, got)
		}
	}
	table.Expect(peer.Read("t.rows()"), asRows(values))
	table.Logf("of %d races, we lost %d and the peer %d", *lakeRaces, weLost, theyLost)
}
