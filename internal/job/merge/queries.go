package merge

import (
	"fmt"
	"strings"
)

// upsertQuery gives the written columns and deleted. With a column to order by, it gives the newest row of each key,
// unless the target has a newer one. On a tie, a new row beats a stored one, and a deletion beats another new row.
func (m *merger) upsertQuery() string {
	if m.newest < 0 {
		return "SELECT * FROM incoming"
	}
	return fmt.Sprintf(`
SELECT * FROM (
  SELECT *, row_number() OVER (PARTITION BY %[1]s ORDER BY %[2]s DESC NULLS LAST, deleted DESC%[3]s) AS place
  FROM incoming
) AS n
WHERE place = 1 AND NOT EXISTS (
  SELECT 1 FROM stored AS s WHERE %[4]s AND coalesce(s.%[2]s > n.%[2]s, s.%[2]s IS NOT NULL)
)`, m.eachKey("%s", ", "), nameAt(m.newest), m.tieBreaker(), m.sameKey())
}

// historyQuery gives the versions to add or change, with valid_from and valid_to.
//
// It lays out the events of each key that has new rows, in the order of their times: the stored versions and their
// ends, the new versions, and the deletions. Each version then lasts until the next event, so a version that comes late
// finds its place. At the same time, a stored end (phase 0) comes before a version (1), and a deletion (2) after it.
//
// The stored versions come from a join, since SQLite would answer EXISTS by reading its whole table.
func (m *merger) historyQuery() string {
	if m.table == nil && m.newest < 0 {
		return "SELECT " + m.list("") + ", now(), CAST(NULL AS timestamptz) FROM incoming WHERE NOT deleted"
	}
	return fmt.Sprintf(`
WITH touched AS (
  SELECT s.* FROM (SELECT DISTINCT %[2]s FROM incoming) AS n JOIN stored AS s ON %[3]s
), arrived AS (
  %[4]s
), events AS (
  SELECT %[1]s, valid_from AS moment, 1 AS phase, false AS is_new, valid_to AS stored_end FROM touched
  UNION ALL
  SELECT %[1]s, valid_to, 0, false, NULL FROM touched WHERE valid_to IS NOT NULL
  UNION ALL
  SELECT %[1]s, moment, CASE WHEN deleted AND moment IS NOT NULL THEN 2 ELSE 1 END, true, NULL FROM arrived
), spans AS (
  SELECT *, lead(moment) OVER (PARTITION BY %[2]s ORDER BY moment, phase) AS next_moment FROM %[5]s
)
SELECT %[1]s, moment, next_moment FROM spans
WHERE phase = 1 AND (is_new OR next_moment IS DISTINCT FROM stored_end)`,
		m.list(""), m.eachKey("%s", ", "), m.sameKey(), m.arrivedQuery(), m.distinctEvents())
}

// arrivedQuery gives the new rows that are events, with their moment. Without a time of their own, those are the rows
// that differ from their key's current version. Rows that share a key all pass, for the write to refuse.
func (m *merger) arrivedQuery() string {
	if m.newest >= 0 {
		return "SELECT *, " + nameAt(m.newest) + " AS moment FROM incoming"
	}
	unchanged, stored := []string{m.sameKey(), "s.valid_to IS NULL", "NOT n.deleted", "n.copies = 1"}, m.values("s.")
	for i, value := range m.values("n.") {
		unchanged = append(unchanged, value+" IS NOT DISTINCT FROM "+stored[i])
	}
	return fmt.Sprintf(`SELECT *, now() AS moment
  FROM (SELECT *, count(*) OVER (PARTITION BY %s) AS copies FROM incoming) AS n
  WHERE NOT EXISTS (SELECT 1 FROM touched AS s WHERE %s)`, m.eachKey("%s", ", "), strings.Join(unchanged, " AND "))
}

// distinctEvents keeps one event of each key, time and phase, and prefers a new one.
func (m *merger) distinctEvents() string {
	if m.newest < 0 {
		return "events"
	}
	return fmt.Sprintf(`(
    SELECT *, row_number() OVER (PARTITION BY %s, moment, phase ORDER BY is_new DESC%s) AS place FROM events
  ) AS e WHERE place = 1`, m.eachKey("%s", ", "), m.tieBreaker())
}
