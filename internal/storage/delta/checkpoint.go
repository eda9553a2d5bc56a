package delta

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// part is some columns of a checkpoint, with commas between their names.
type part string

const (
	headerPart     part = "protocol,metaData,txn,domainMetadata,sidecar"
	filesPart      part = "add"
	tombstonesPart part = "remove"
	writtenPart    part = "protocol,metaData,txn,domainMetadata,add,remove"
)

const sidecarFolder = "_sidecars"

// readCheckpoint returns the actions of each file of a checkpoint, and of the sidecars that hold its files.
func (t *table) readCheckpoint(ctx context.Context, files []platforms.StoreEntry, wanted part) ([][]action, error) {
	read := func(ctx context.Context, file platforms.StoreEntry) ([]action, error) {
		if path.Ext(file.Path) == ".json" {
			return t.readJSON(ctx, file)
		}
		return t.cached(ctx, file, string(wanted), func() ([]action, error) {
			return readParquet(ctx, t.root.At(file.Path), wanted)
		})
	}
	if wanted == headerPart {
		return readEach(ctx, files, read)
	}
	sidecars, err := t.sidecars(ctx, files)
	if err != nil {
		return nil, err
	}
	return readEach(ctx, slices.Concat(files, sidecars), read)
}

func (t *table) sidecars(ctx context.Context, checkpoint []platforms.StoreEntry) ([]platforms.StoreEntry, error) {
	header, err := t.readCheckpoint(ctx, checkpoint, headerPart)
	var sidecars []platforms.StoreEntry
	for _, a := range slices.Concat(header...) {
		if a.Sidecar != nil { // which is always in that one folder, however it is spelled
			name := path.Join(sidecarFolder, path.Base(unescape(a.Sidecar.Path)))
			sidecars = append(sidecars, platforms.StoreEntry{Path: t.inLog(name)})
		}
	}
	return sidecars, err
}

// wantsCheckpoint reports whether we write a checkpoint after a version. We write statistics only as JSON, so a table
// that asks for another form gets its checkpoints from other writers.
func (m *metadata) wantsCheckpoint(version int64) bool {
	const usualInterval = 10
	interval, err := strconv.ParseInt(m.Configuration["delta.checkpointInterval"], 10, 64)
	if err != nil || interval <= 0 {
		interval = usualInterval
	}
	onlyAsJSON := m.writesStatsAsJSON() && !m.enables("delta.checkpoint.writeStatsAsStruct")
	return version > 0 && version%interval == 0 && onlyAsJSON
}

func (m *metadata) writesStatsAsJSON() bool {
	return !strings.EqualFold(m.Configuration["delta.checkpoint.writeStatsAsJson"], "false")
}

func (m *metadata) enables(property string) bool {
	return strings.EqualFold(m.Configuration[property], "true")
}

const day = 24 * time.Hour

// duration returns a property such as "interval 30 days". One that cannot be read counts as a very long time.
func (m *metadata) duration(property string, usual time.Duration) time.Duration {
	const longestDays, monthDays = 100 * 365, 31
	text, set := m.Configuration[property]
	if !set {
		return usual
	}
	value, err := operators.ParseValue(operators.Interval, strings.TrimPrefix(strings.ToLower(text), "interval"))
	if err != nil {
		return longestDays * day
	}
	span := value.(operators.Span)
	days := int64(span.Months)*monthDays + int64(span.Days) + span.Micros/day.Microseconds()
	return time.Duration(min(days, longestDays))*day + time.Duration(span.Micros%day.Microseconds())*time.Microsecond
}

// writeCheckpoint writes a classic checkpoint, which a table of any protocol may have.
func (t *table) writeCheckpoint(ctx context.Context, version int64) error {
	snapshot, err := t.Snapshot(ctx, lake.AsOf{Version: &version})
	if err != nil {
		return err
	}
	actions, err := t.checkpointActions(ctx, snapshot.Private.(*state))
	if err != nil {
		return err
	}
	var data bytes.Buffer
	if err := writeParquet(&data, actions); err != nil {
		return err
	}
	err = t.root.SwapFile(ctx, t.inLog(logName(version, "checkpoint.parquet")), "", data.Bytes())
	if err != nil {
		return ignoreChanged(err)
	}
	return t.pointAtCheckpoint(ctx, lastCheckpoint{Version: version, Size: len(actions)})
}

// ignoreChanged drops the error that another writer came first.
func ignoreChanged(err error) error {
	if errors.Is(err, platforms.ErrFileChanged) {
		return nil
	}
	return err
}

func (t *table) checkpointActions(ctx context.Context, s *state) ([]action, error) {
	actions := []action{{Protocol: s.protocol}, {MetaData: s.metadata}}
	for _, id := range slices.Sorted(maps.Keys(s.txns)) {
		actions = append(actions, action{Txn: s.txns[id]})
	}
	for _, name := range slices.Sorted(maps.Keys(s.domains)) {
		if !s.domains[name].Removed {
			actions = append(actions, action{DomainMetadata: s.domains[name]})
		}
	}
	files, err := t.liveFiles(ctx, s.segment)
	if err != nil {
		return nil, err
	}
	live := map[logicalFile]bool{}
	for _, file := range files {
		kept := *file.add
		kept.DataChange = false
		actions = append(actions, action{Add: &kept})
		live[kept.logicalFile()] = true
	}
	log, err := t.read(ctx, s.segment, tombstonesPart)
	if err != nil {
		return nil, err
	}
	expired := time.Now().Add(-s.metadata.duration("delta.deletedFileRetentionDuration", 7*day)).UnixMilli()
	for _, a := range slices.Backward(slices.Concat(log...)) {
		if a.Remove == nil || a.Remove.DeletionTimestamp == nil || *a.Remove.DeletionTimestamp < expired {
			continue
		}
		key := logicalFile{unescape(a.Remove.Path), a.Remove.DeletionVector.id()}
		if !live[key] {
			tombstone := *a.Remove
			tombstone.DataChange, live[key] = false, true
			actions = append(actions, action{Remove: &tombstone})
		}
	}
	return actions, nil
}

// logicalFile is what an add and a remove must share to cancel out.
type logicalFile struct{ path, deletionVector string }

func (a *add) logicalFile() logicalFile { return logicalFile{unescape(a.Path), a.DeletionVector.id()} }

// lastCheckpoint spares other readers a listing of the whole log.
type lastCheckpoint struct {
	Version int64 `json:"version"`
	Size    int   `json:"size"`
}

func (t *table) pointAtCheckpoint(ctx context.Context, last lastCheckpoint) error {
	name := t.inLog("_last_checkpoint")
	data, version, err := t.root.ReadFile(ctx, name)
	if place.IgnoreMissing(err) != nil {
		return err
	}
	var current lastCheckpoint
	if json.Unmarshal(data, &current) == nil && current.Version >= last.Version {
		return nil
	}
	data, err = json.Marshal(last)
	if err != nil {
		return err
	}
	return ignoreChanged(t.root.SwapFile(ctx, name, version, data))
}
