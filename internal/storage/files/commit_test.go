package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wayang/wayang/operators"
)

// failingFrom returns a store whose changes fail from the nth on, or only that one. It counts them in changes.
func failingFrom(n int64, once bool, changes *atomic.Int64) *remoteStore {
	return &remoteStore{before: func(request, _ string) error {
		at := changes.Load()
		if request != "stat" && request != "list" {
			at = changes.Add(1)
		} else if once {
			return nil
		}
		if at == n || at > n && !once {
			return errors.New("connection lost")
		}
		return nil
	}}
}

// A store that fails for good from some request on leaves what a kill at that point leaves.
func TestAWriteThatStopsAtAnyPointIsWholeOrAbsent(t *testing.T) {
	const before = "1,a; 2,b"
	for name, test := range map[string]struct {
		options operators.WriteOptions
		after   string
	}{
		"replace": {by("k"), "3,a; 2,b; 2,c"},
		"append":  {appending("k"), "1,a; 3,a; 2,b; 2,c"},
		"upsert":  {upsert([]string{"n"}, "k"), "1,a; 3,a; 2,c"},
	} {
		for _, once := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " once=", once), func(t *testing.T) {
				var changes atomic.Int64
				for n := int64(1); n == 1 || n <= changes.Load()+1; n++ {
					enter(t, tree{"t/k=a/part-00000.csv": "n\n1\n", "t/k=b/part-00000.csv": "n\n2\n"})
					changes.Store(0)
					out := output{system: failingFrom(n, once, &changes).system(), path: "mock://host/t", options: test.options}
					out.options.Format = "csv"
					err := out.write(t.Context(), row{"a", int64(3)}, row{"c", int64(2)})
					got := mustRead(t, "t")
					mayBeCommitted := err == nil || strings.Contains(err.Error(), "committed")
					if (got != before || err == nil) && (got != test.after || !mayBeCommitted) {
						t.Fatalf("stopped at change %d with %v, the folder has %s", n, err, got)
					}
					checkEveryPathAgrees(t, got)
					checkNextWriteCleansUp(t, got)
				}
			})
		}
	}
}

func checkEveryPathAgrees(t *testing.T, want string) {
	t.Helper()
	wantText(t, mustRead(t, "."), want)
	wantText(t, mustRead(t, "*/k=*/*.csv"), want)
	var parts []string
	for _, key := range []string{"a", "b", "c"} {
		rows, err := read(t.Context(), new(System), "t/k="+key, operators.ReadOptions{})
		if err == nil {
			parts = append(parts, rows)
		}
	}
	wantText(t, strings.Join(parts, "; "), want)
}

func checkNextWriteCleansUp(t *testing.T, want string) {
	t.Helper()
	out := output{path: "t", options: by("k")}
	out.options.Format = "csv"
	check(t, out.write(t.Context(), row{"z", int64(9)}))
	check(t, os.Remove("t/_wayang_commit")) // which leaves what another program sees
	wantText(t, mustRead(t, "t"), want+"; 9,z")
	for name := range strings.FieldsSeq(everything(t)) {
		if !strings.HasSuffix(name, ".csv") && name != "t/k=b" { // a folder that an upsert emptied may stay
			t.Errorf("%s is left", name)
		}
	}
}

func TestWritersTakeTurns(t *testing.T) {
	enter(t, nil)
	const writers = 4
	var all sync.WaitGroup
	for n := range int64(writers) {
		all.Go(func() {
			err := errors.Join(
				output{path: "replaced", options: by("k")}.write(t.Context(), row{"a", n}, row{"b", n}),
				output{path: "grown", options: appending("k")}.write(t.Context(), row{"a", int64(1)}))
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	got := mustRead(t, "replaced")
	wantText(t, got, fmt.Sprintf("%c,a; %[1]c,b", got[0]))
	wantText(t, mustRead(t, "grown"), "1,a; 1,a; 1,a; 1,a")
}

func TestAWriterWaitsForTheWriterOfTheSameFilesUntilItIsCancelled(t *testing.T) {
	whole, part := output{path: "t", options: by("k")}, output{path: "t/k=a", options: appending()}
	for _, pair := range [][2]output{{whole, whole}, {whole, part}, {part, whole}} {
		enter(t, nil)
		first, err := pair[0].stage(t.Context(), row{"a", int64(1)})
		check(t, err)
		check(t, first.Prepare(t.Context()))
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		err = pair[1].write(ctx, row{"a", int64(2)})
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s during %s: got %v", pair[1].path, pair[0].path, err)
		}
		check(t, first.Commit(t.Context()))
	}
}

func TestAReplacedPartitionKeepsWhatIsNotData(t *testing.T) {
	enter(t, tree{
		"t/k=a/README.md": "", "t/k=a/notes.txt": "x", "t/k=a/schema.json": "{}", "t/k=a/LICENSE": "", "t/k=a/_SUCCESS": "",
		"t/k=a/old.parquet": "", "t/k=a/000000_0": "", "t/k=a/part-0.parquet.bak": "", "t/README.txt": "x",
		"t/k=b/old.csv": "",
	})
	check(t, output{path: "t", options: by("k")}.write(t.Context(), row{"a", int64(1)}, row{"b", int64(2)}))
	wantText(t, everything(t), "t/README.txt t/_wayang_commit t/k=a/LICENSE t/k=a/README.md t/k=a/_SUCCESS t/k=a/notes.txt "+
		"t/k=a/part-0.parquet.bak t/k=a/part-00000.parquet t/k=a/schema.json t/k=b/part-00000.parquet")
	wantText(t, mustRead(t, "t"), "1,a; 2,b")
}

func TestAnEmptyFolderInAPartitionIsIgnored(t *testing.T) {
	enter(t, nil)
	check(t, os.MkdirAll("t/k=a/part-00000.parquet", 0o700))
	check(t, output{path: "t", options: by("k")}.write(t.Context(), row{"a", int64(1)}))
	wantText(t, mustRead(t, "t"), "1,a")
}

func TestEverySpellingOfAPartitionIsReplaced(t *testing.T) {
	enter(t, tree{"t/n=1/old.parquet": "", "t/n=01/old.parquet": ""})
	check(t, output{path: "t", options: by("n")}.write(t.Context(), row{"a", int64(1)}))
	wantText(t, mustRead(t, "t"), "a,1")
}

func TestWhatOtherProgramsAddAndRemoveIsSeen(t *testing.T) {
	enter(t, nil)
	check(t, output{path: "t", options: by("k")}.write(t.Context(), row{"a", int64(1)}, row{"b", int64(2)}))
	check(t, output{path: "t/k=c/theirs.parquet", fields: keyAndNumber[1:]}.write(t.Context(), row{int64(3)}))
	check(t, os.RemoveAll("t/k=a"))
	wantText(t, mustRead(t, "t"), "2,b; 3,c")
}

func TestAPartitionThatTheFirstReleaseLeftHalfReplacedIsNotRead(t *testing.T) {
	enter(t, tree{"t/k=a/_wayang_replacing": "", "t/k=a/part-00000.parquet": "", "t/k=a/part-00001.parquet": ""})
	_, err := read(t.Context(), new(System), "t", operators.ReadOptions{})
	wantError(t, err, "t/k=a: a write was stopped halfway")
	check(t, output{path: "t", options: by("k")}.write(t.Context(), row{"a", int64(2)}))
	wantText(t, mustRead(t, "t"), "2,a")
}

// The folder has a commit whose old files are not yet deleted, a dead writer's file and a live writer's.
func TestVersion1OfTheRecordOpens(t *testing.T) {
	enterCopy(t, "record-v1")
	wantText(t, fieldsText(mustOpen(t, new(System), "t")), "n BIGINT, k DECIMAL(4,2)")
	wantText(t, mustRead(t, "t"), "2,1.50")
	for text, want := range map[string]string{
		`{"version": 3, "removed": 7}`:                "a later release of Wayang wrote it",
		`{"version": 1`:                               "t/_wayang_commit: the commit record is corrupt",
		`{"version": 1, "removed": {"../x.csv": {}}}`: "the commit record is corrupt",
	} {
		check(t, os.WriteFile("t/_wayang_commit", []byte(text), 0o600))
		_, err := read(t.Context(), new(System), "t", operators.ReadOptions{})
		wantError(t, err, want)
		wantError(t, output{path: "t", options: by("k")}.write(t.Context(), row{"a", int64(2)}), want)
	}
}
