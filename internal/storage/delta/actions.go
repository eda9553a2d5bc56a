package delta

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/goccy/go-json" // which reads a long log several times as fast as encoding/json

	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/platforms"
)

// action is a line of a commit file, or a row of a checkpoint. One of its fields is set, unless it is of a kind that
// does not concern us. The tags name the fields in JSON and in Parquet alike.
type action struct {
	CommitInfo     *commitInfo     `json:"commitInfo,omitempty"`
	Protocol       *protocol       `json:"protocol,omitempty"`
	MetaData       *metadata       `json:"metaData,omitempty"`
	Txn            *txn            `json:"txn,omitempty"`
	DomainMetadata *domainMetadata `json:"domainMetadata,omitempty"`
	Add            *add            `json:"add,omitempty"`
	Remove         *remove         `json:"remove,omitempty"`
	CDC            *namedFile      `json:"cdc,omitempty"`
	Sidecar        *namedFile      `json:"sidecar,omitempty"`
}

// commitInfo may hold anything, so a reader expects no type of its entries.
type commitInfo map[string]any

type metadata struct {
	ID               string            `json:"id"`
	Name             *string           `json:"name,omitempty"`
	Description      *string           `json:"description,omitempty"`
	Format           fileFormat        `json:"format"`
	SchemaString     string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	CreatedTime      *int64            `json:"createdTime,omitempty"`
	Configuration    map[string]string `json:"configuration"`
}

type fileFormat struct {
	Provider string            `json:"provider"`
	Options  map[string]string `json:"options"`
}

type txn struct {
	AppID       string `json:"appId"`
	Version     int64  `json:"version"`
	LastUpdated *int64 `json:"lastUpdated,omitempty"`
}

type domainMetadata struct {
	Domain        string `json:"domain"`
	Configuration string `json:"configuration"`
	Removed       bool   `json:"removed"`
}

type add struct {
	Path             string             `json:"path"`
	PartitionValues  map[string]*string `json:"partitionValues"`
	Size             int64              `json:"size"`
	ModificationTime int64              `json:"modificationTime"`
	DataChange       bool               `json:"dataChange"`
	Stats            *string            `json:"stats,omitempty"`
	Tags             map[string]*string `json:"tags,omitempty"`
	DeletionVector   *deletionVector    `json:"deletionVector,omitempty"`
}

type remove struct {
	Path                 string             `json:"path"`
	DeletionTimestamp    *int64             `json:"deletionTimestamp,omitempty"`
	DataChange           bool               `json:"dataChange"`
	ExtendedFileMetadata *bool              `json:"extendedFileMetadata,omitempty"`
	PartitionValues      map[string]*string `json:"partitionValues"`
	Size                 *int64             `json:"size,omitempty"`
	DeletionVector       *deletionVector    `json:"deletionVector,omitempty"`
}

type namedFile struct {
	Path string `json:"path"`
}

// cached returns a part of a log file, which it reads only once.
func (t *table) cached(
	ctx context.Context, file platforms.StoreEntry, part string, read func() ([]action, error),
) ([]action, error) {
	key := [...]string{file.Path, file.Version, part}
	known, ok := t.parsed.Load(key)
	if ok {
		return known.([]action), nil
	}
	actions, err := memo.Keep(ctx, "delta log "+part, t.root.File(file).Stamp(ctx), func() ([]action, int64, error) {
		actions, err := read()
		return actions, sizeOfActions(actions, file), err
	})
	if err == nil {
		t.parsed.Store(key, actions)
	}
	return actions, err
}

// sizeOfActions estimates their memory. A checkpoint is compressed, so its own size says little.
func sizeOfActions(actions []action, file platforms.StoreEntry) int64 {
	const bytesOfAnAction = 768
	size := file.Size + int64(len(actions))*bytesOfAnAction
	for _, a := range actions {
		if a.Add != nil && a.Add.Stats != nil {
			size += int64(len(*a.Add.Stats))
		}
	}
	return size
}

// readJSON returns the actions of a commit file, or of a checkpoint in JSON.
func (t *table) readJSON(ctx context.Context, file platforms.StoreEntry) ([]action, error) {
	return t.cached(ctx, file, "", func() ([]action, error) {
		data, err := t.root.ReadEntry(ctx, file)
		if err != nil {
			return nil, err
		}
		actions, err := parseActions(data)
		return actions, t.root.Wrap(file.Path, err)
	})
}

func parseActions(data []byte) ([]action, error) {
	actions := make([]action, 0, bytes.Count(data, []byte("\n"))+1)
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var a action
		err := json.Unmarshal(line, &a)
		if err == nil && (a.Add != nil && a.Add.Path == "" || a.Remove != nil && a.Remove.Path == "") {
			err = errors.New("a file has no path")
		}
		if err != nil {
			return nil, fmt.Errorf("the log is corrupt: line %d: %w", number, err)
		}
		actions = append(actions, a)
	}
	if len(actions) == 0 {
		return nil, errors.New("the log is corrupt: the file is empty")
	}
	return actions, nil
}

// infoOf returns what a commit says about itself, which may be nothing.
func infoOf(commit []action) commitInfo {
	for _, a := range commit {
		if a.CommitInfo != nil {
			return *a.CommitInfo
		}
	}
	return nil
}

// millis returns an entry that counts milliseconds.
func (c commitInfo) millis(key string) (int64, bool) {
	number, ok := c[key].(float64)
	return int64(number), ok
}

// summary returns the figures that a commit gives about itself.
func (c commitInfo) summary() map[string]string {
	summary := map[string]string{}
	metrics, _ := c["operationMetrics"].(map[string]any)
	for name, value := range metrics {
		switch value := value.(type) {
		case string:
			summary[name] = value
		case float64:
			summary[name] = strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	return summary
}
