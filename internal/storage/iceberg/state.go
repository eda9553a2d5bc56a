package iceberg

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
)

// The state of [lake.Snapshot] is kept twice, as JSON. The summary of the snapshot that changed it has it, so that it
// goes back with a rollback. A table property has it too, since that snapshot may expire.
const (
	stateKey = "wayang.state"
	// A summary has inProperty in place of a longer state, since every snapshot makes each metadata file longer.
	longestInSummary = 4096
	inProperty       = "in the table's properties"
)

// state returns the state as of a snapshot, which may be nil.
func (m *metadata) state(s *snapshot) (map[string]string, error) {
	var text string
	for ancestor := range m.lineage(s) {
		text = ancestor.Summary[stateKey]
		if text != "" {
			break
		}
	}
	if text == "" || text == inProperty {
		text = cmp.Or(m.Properties[stateKey], "{}")
	}
	state := map[string]string{}
	err := json.Unmarshal([]byte(text), &state)
	if err != nil {
		return nil, fmt.Errorf("the table's %s is corrupt: %w", stateKey, err)
	}
	return state, nil
}

func (c *commit) recordState() error {
	if len(c.change.State) == 0 {
		return nil
	}
	old, err := c.base.state(c.base.snapshot)
	if err != nil {
		return err
	}
	state := map[string]string{}
	maps.Copy(state, old)
	maps.Copy(state, c.change.State)
	maps.DeleteFunc(state, func(_, value string) bool { return value == "" })
	text, err := json.Marshal(state)
	c.properties = map[string]string{stateKey: string(text)}
	c.snapshot.Summary[stateKey] = string(text)
	if len(text) > longestInSummary {
		c.snapshot.Summary[stateKey] = inProperty
	}
	return err
}
