package iceberg

import "testing"

func TestStateFollowsARollbackAndOutlivesExpiry(t *testing.T) {
	m, err := parseMetadata([]byte(`{
		"format-version": 1, "schema": {}, "properties": {"wayang.state": "{\"at\": \"latest\"}"},
		"snapshots": [
			{"snapshot-id": 1, "summary": {"wayang.state": "{\"at\": \"first\"}"}},
			{"snapshot-id": 2, "parent-snapshot-id": 1},
			{"snapshot-id": 4, "parent-snapshot-id": 3}
		]}`))
	if err != nil {
		t.Fatal(err)
	}
	for id, want := range map[int64]string{2: "first", 4: "latest"} {
		state, err := m.state(m.snapshotsByID[id])
		if err != nil || state["at"] != want {
			t.Errorf("snapshot %d has the state %v (%v), want %s", id, state, err, want)
		}
	}
}
