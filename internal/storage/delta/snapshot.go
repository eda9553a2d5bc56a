package delta

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
)

// statePrefix starts the table properties that hold [lake.Snapshot.State]. Unlike domain metadata, properties need no
// table feature, so every other writer can still write the table.
const statePrefix = "wayang.state."

// state is the private part of a snapshot.
type state struct {
	listing  *listing
	segment  segment
	protocol *protocol
	metadata *metadata
	schema   []structField
	txns     map[string]*txn
	domains  map[string]*domainMetadata
}

func (t *table) Snapshot(ctx context.Context, at lake.AsOf) (*lake.Snapshot, error) {
	l, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	version := l.latest
	switch {
	case at.Ref != "":
		return nil, t.wrap(errors.New("a Delta table has no branches or tags; give a version or a timestamp"))
	case at.Version != nil:
		version = *at.Version
	case !at.Timestamp.IsZero():
		version, err = t.requireVersionAt(ctx, l, at.Timestamp)
		if err != nil {
			return nil, err
		}
	}
	return t.snapshot(ctx, l, version)
}

func (t *table) snapshot(ctx context.Context, l *listing, version int64) (*lake.Snapshot, error) {
	s, err := t.readState(ctx, l, version)
	if err != nil {
		return nil, err
	}
	if err := s.checkReadable(); err != nil {
		return nil, t.wrap(err)
	}
	fields, err := s.readSchema()
	if err != nil {
		return nil, t.wrap(fmt.Errorf("the schema of version %d: %w", version, err))
	}
	definition, err := t.definition(s.mapping(), fields, s.metadata.PartitionColumns)
	if err != nil {
		return nil, t.wrap(fmt.Errorf("the log is corrupt: %w", err))
	}
	snapshot := &lake.Snapshot{
		Definition: *definition, TableID: s.metadata.ID, Version: version, State: map[string]string{}, Private: s,
	}
	for property, value := range s.metadata.Configuration {
		key, isState := strings.CutPrefix(property, statePrefix)
		if isState {
			snapshot.State[key] = value
		}
	}
	return snapshot, nil
}

// readState replays all actions of a version but those about files.
func (t *table) readState(ctx context.Context, l *listing, version int64) (_ *state, err error) {
	s := &state{listing: l, txns: map[string]*txn{}, domains: map[string]*domainMetadata{}}
	s.segment, err = t.segment(l, version)
	if err != nil {
		return nil, err
	}
	log, err := t.read(ctx, s.segment, headerPart)
	if err != nil {
		return nil, err
	}
	for _, actions := range log {
		for _, a := range actions {
			s.apply(a)
		}
	}
	if s.protocol == nil || s.metadata == nil {
		first := slices.Concat(s.segment.checkpoint, s.segment.commits)[0]
		return nil, t.root.Wrap(first.Path, errors.New("the log is corrupt: it lacks the table's protocol or metadata"))
	}
	return s, nil
}

func (s *state) apply(a action) {
	switch {
	case a.Protocol != nil:
		s.protocol = a.Protocol
	case a.MetaData != nil:
		s.metadata = a.MetaData
	case a.Txn != nil:
		s.txns[a.Txn.AppID] = a.Txn
	case a.DomainMetadata != nil:
		s.domains[a.DomainMetadata.Domain] = a.DomainMetadata
	}
}

// liveFile is a file that has been added and not removed.
type liveFile struct {
	*add
	place place.Place
}

// liveFiles replays the actions about files, and returns those that remain in the order in which they came.
func (t *table) liveFiles(ctx context.Context, s segment) ([]liveFile, error) {
	log, err := t.read(ctx, s, filesPart)
	if err != nil {
		return nil, err
	}
	most := 0
	for _, actions := range log {
		most += len(actions)
	}
	files := make([]liveFile, 0, most)
	positions := make(map[string]int, most) // by where the file is, since a path has many spellings
	for _, actions := range log {
		for _, a := range actions {
			if a.Add == nil && a.Remove == nil {
				continue
			}
			p, err := t.locate(ctx, a.path())
			if err != nil {
				return nil, err
			}
			at, known := positions[p.Key()]
			switch {
			case a.Add != nil && known:
				files[at].add = a.Add
			case a.Add != nil:
				positions[p.Key()] = len(files)
				files = append(files, liveFile{a.Add, p})
			case known && files[at].add != nil && files[at].DeletionVector.id() == a.Remove.DeletionVector.id():
				files[at].add = nil
			}
		}
	}
	return slices.DeleteFunc(files, func(file liveFile) bool { return file.add == nil }), nil
}

// path returns the URI of the file that an action adds or removes.
func (a action) path() string {
	if a.Add != nil {
		return a.Add.Path
	}
	return a.Remove.Path
}

func (t *table) Files(ctx context.Context, snapshot *lake.Snapshot, _ lake.Filter) ([]*lake.File, error) {
	s := snapshot.Private.(*state)
	live, err := t.liveFiles(ctx, s.segment)
	if err != nil {
		return nil, err
	}
	keys, inexact := partitionKeys(&snapshot.Definition), s.widenedFloats()
	parsed := t.readParsedStats(ctx, s, snapshot.Fields)
	files := make([]*lake.File, len(live))
	err = place.EachOf(ctx, len(live), func(i int) (err error) {
		f := live[i]
		file := &lake.File{
			Place: f.place, Size: f.Size, Partitioning: snapshot.Partitioning, Private: f.add,
		}
		stats := fileStats{inexact: inexact}
		if f.Stats != nil {
			stats.text = *f.Stats
		} else {
			stats.text = parsed[f.logicalFile()]
		}
		file.Stats, file.Rows = stats, stats.rows()
		if f.DeletionVector != nil {
			file.PositionDeletes = []*lake.PositionDeletes{t.deletesOf(f)}
		}
		files[i] = file
		file.Partition, err = parsePartition(snapshot.Partitioning, keys, f.PartitionValues)
		if err != nil {
			return t.wrap(fmt.Errorf("the log is corrupt: the file %s: %w", f.place.Name(f.place.Path), err))
		}
		return nil
	})
	return files, err
}
