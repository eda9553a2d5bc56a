package iceberg

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/wayang/wayang/internal/storage/iceberg/rest"
	"github.com/wayang/wayang/internal/storage/lake"
)

func (h *hostedTable) swap(ctx context.Context, base *version, u *update) error {
	request := object{"identifier": h.id, "requirements": requirements(base, u), "updates": actions(base, u)}
	err := h.client.Post(ctx, h.id.Path(), request, nil)
	status := rest.StatusOf(err)
	switch {
	case status == http.StatusConflict:
		return lake.ErrStale
	case status > 0 && status < http.StatusInternalServerError && status != http.StatusRequestTimeout:
		return h.wrap(fmt.Errorf("%w: %w", errRefused, err))
	default:
		return err
	}
}

// requirements returns what must still be true of a table for an update to apply.
func requirements(base *version, u *update) []object {
	if base.isDraft {
		return []object{{"type": "assert-create"}}
	}
	list := []object{{"type": "assert-table-uuid", "uuid": base.UUID}}
	if base.current() == nil {
		list = append(list, object{"type": "assert-ref-snapshot-id", "ref": mainBranch, "snapshot-id": nil})
	}
	for name, r := range base.Refs {
		if name == mainBranch || u.snapshot == nil {
			list = append(list, object{"type": "assert-ref-snapshot-id", "ref": name, "snapshot-id": r.SnapshotID})
		}
	}
	return append(list,
		object{"type": "assert-current-schema-id", "current-schema-id": base.CurrentSchemaID},
		object{"type": "assert-last-assigned-field-id", "last-assigned-field-id": base.LastColumnID},
		object{"type": "assert-default-spec-id", "default-spec-id": base.DefaultSpecID})
}

// lastAdded stands for the id of the schema, spec or sort order that the same request has added.
const lastAdded = -1

// actions spells an update as the protocol does.
func actions(base *version, u *update) []any {
	if u.snapshot == nil {
		return []any{object{"action": "remove-snapshots", "snapshot-ids": u.expired}}
	}
	var list []any
	if base.isDraft {
		list = append(list,
			object{"action": "assign-uuid", "uuid": base.UUID},
			object{"action": "upgrade-format-version", "format-version": base.FormatVersion})
	}
	switch {
	case base.isDraft || base.schema(u.schema.ID) == nil:
		list = append(list,
			object{"action": "add-schema", "schema": u.schema, "last-column-id": u.lastColumnID},
			object{"action": "set-current-schema", "schema-id": lastAdded})
	case u.schema.ID != base.CurrentSchemaID:
		list = append(list, object{"action": "set-current-schema", "schema-id": u.schema.ID})
	}
	if base.isDraft {
		list = append(list,
			object{"action": "add-spec", "spec": base.spec(base.DefaultSpecID)},
			object{"action": "set-default-spec", "spec-id": lastAdded},
			object{"action": "add-sort-order", "sort-order": sortOrder{Fields: []json.RawMessage{}}},
			object{"action": "set-default-sort-order", "sort-order-id": lastAdded},
			object{"action": "set-location", "location": base.Location})
		list = setProperties(list, base.Properties)
	}
	main := struct {
		Action string `json:"action"`
		Name   string `json:"ref-name"`
		ref
	}{"set-snapshot-ref", mainBranch, u.mainAfter(base)}
	list = append(list, object{"action": "add-snapshot", "snapshot": u.snapshot}, main)
	return setProperties(list, u.properties)
}

func setProperties(list []any, properties map[string]string) []any {
	if len(properties) == 0 {
		return list
	}
	return append(list, object{"action": "set-properties", "updates": properties})
}
