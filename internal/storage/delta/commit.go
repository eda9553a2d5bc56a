package delta

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

func (t *table) Commit(ctx context.Context, base *lake.Snapshot, change *lake.Change) error {
	s, version := stateOf(base), int64(0)
	if base != nil {
		version = base.Version + 1
	}
	info, err := t.describe(ctx, base, change)
	if err != nil {
		return err
	}
	actions := []action{{CommitInfo: &info}}
	if needed := s.protocolFor(change.Definition.Fields); base == nil || needed != s.protocol {
		actions = append(actions, action{Protocol: needed})
	}
	if changed := s.metadataAfter(change); changed != nil {
		actions = append(actions, action{MetaData: changed})
	}
	data, err := formatActions(append(actions, t.fileActions(change)...))
	if err != nil {
		return t.wrap(err)
	}
	if err := t.create(ctx, t.inLog(logName(version, "json")), data); err != nil {
		return err
	}
	if s.metadata.wantsCheckpoint(version) {
		if err := t.writeCheckpoint(ctx, version); err != nil {
			platforms.Warn(ctx, "the write is committed, but its checkpoint is not: "+err.Error())
		}
	}
	return nil
}

func formatActions(actions []action) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	for _, a := range actions {
		if err := encoder.Encode(a); err != nil {
			return nil, err
		}
	}
	return data.Bytes(), nil
}

// create makes a commit file if there is none.
func (t *table) create(ctx context.Context, name string, data []byte) error {
	failure := t.root.SwapFile(ctx, name, "", data)
	if failure == nil {
		return nil
	}
	// The answer to a request that succeeded may have been lost. The id in the commit tells whose the file is.
	found, _, err := t.root.ReadFile(ctx, name)
	switch {
	case err == nil && bytes.Equal(found, data):
		return nil
	case err == nil, errors.Is(failure, platforms.ErrFileChanged) && place.IgnoreMissing(err) == nil:
		return t.wrap(lake.ErrStale)
	case errors.Is(failure, platforms.ErrFileChanged): // which would make the job start again
		return platforms.Transient(fmt.Errorf("it is not known whether the write was committed: %w", err))
	default:
		return failure
	}
}

// operations has each operation's name in a history, and the mode of a write.
var operations = map[lake.Operation]struct{ name, mode string }{
	lake.Append:              {"WRITE", "Append"},
	lake.Overwrite:           {"WRITE", "Overwrite"},
	lake.OverwritePartitions: {"WRITE", "Overwrite"},
	lake.Upsert:              {name: "MERGE"},
	lake.Compact:             {name: "OPTIMIZE"},
}

func (t *table) describe(ctx context.Context, base *lake.Snapshot, change *lake.Change) (commitInfo, error) {
	var rows, size int64
	for _, file := range change.Added {
		rows, size = rows+file.Rows, size+file.Size
	}
	operation, parameters := operations[change.Operation], map[string]string{}
	if operation.mode != "" {
		parameters["mode"] = operation.mode
	}
	now := time.Now().UnixMilli()
	info := commitInfo{
		"timestamp": now, "operation": operation.name, "operationParameters": parameters,
		"engineInfo": "Wayang", "txnId": uuid.NewString(),
		"isBlindAppend": change.Operation == lake.Append && len(change.Removed) == 0,
		"operationMetrics": map[string]string{
			"numFiles": strconv.Itoa(len(change.Added)), "numRemovedFiles": strconv.Itoa(len(change.Removed)),
			"numOutputRows": strconv.FormatInt(rows, 10), "numOutputBytes": strconv.FormatInt(size, 10),
		},
	}
	if base == nil {
		return info, nil
	}
	info["readVersion"] = base.Version
	if s := stateOf(base); s.metadata.enables("delta.enableInCommitTimestamps") {
		previous, err := t.commitTime(ctx, s.listing, base.Version)
		if err != nil {
			return nil, err
		}
		info[inCommitTimestamp] = max(now, previous.UnixMilli()+1)
	}
	return info, nil
}

func (t *table) fileActions(change *lake.Change) (actions []action) {
	now, changesRows := time.Now().UnixMilli(), change.Operation != lake.Compact
	for _, file := range change.Removed {
		added := file.Private.(*add)
		actions = append(actions, action{Remove: &remove{
			Path: added.Path, DeletionTimestamp: &now, DataChange: changesRows, ExtendedFileMetadata: new(true),
			PartitionValues: added.PartitionValues, Size: &added.Size, DeletionVector: added.DeletionVector,
		}})
	}
	keys := partitionKeys(change.Definition)
	for _, file := range change.Added {
		uri := (&url.URL{Path: place.Below(t.root.Path, file.Place.Path)}).EscapedPath()
		actions = append(actions, action{Add: &add{
			Path: strings.ReplaceAll(uri, ":", "%3A"), Size: file.Size, ModificationTime: now, DataChange: changesRows,
			PartitionValues: formatPartition(change.Definition.Partitioning, keys, file.Partition),
			Stats:           new(formatStats(change.Definition.Fields, file)),
		}})
	}
	return actions
}
