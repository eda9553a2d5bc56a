package regress

import (
	"bytes"
	"strings"
	"testing"

	"github.com/wayang/wayang"
)

// newMoments returns instants around changes of the clocks, and the local times that those skip and repeat.
func newMoments(t *testing.T) onPostgres {
	db := newOnPostgres(t)
	db.Exec(t, `SET TIME ZONE 'UTC'; CREATE TABLE m AS SELECT id::int, x AS s, x::timestamptz AS tz, x::timestamp AS ts, x::date AS d
		FROM unnest(ARRAY['2025-03-29 01:30', '2025-03-30 02:30', '2025-10-26 00:30', '2025-10-26 01:30', '2025-10-26 02:30',
			'2025-03-08 07:30', '2025-11-02 05:30:00.25', '2025-01-31 23:30', '2025-07-01 12:00+05:30', 'Jan 5 2026 10:00',
			'1890-01-01', '0044-03-15 12:00 BC', 'infinity', '-infinity', NULL]) WITH ORDINALITY v (x, id)`)
	return db
}

func TestInfiniteDatesAndTimestamps(t *testing.T) {
	db := newMoments(t)
	for _, e := range []string{
		"d::text, ts::text, tz::text, isfinite(d)::text, (d < ts)::text, (tz = 'infinity')::text",
		"(d + 1)::text, (d - 1)::text, (ts + interval '1 month')::text, (d + time '12:00')::text, ts::date::text",
		"d::timestamptz::text, ts::time::text, date_trunc('month', ts)::text, (tz AT TIME ZONE 'Asia/Tokyo')::text",
		"extract(month FROM d), extract(hour FROM tz), date_part('year', d)::text, date_part('epoch', ts)::text",
		"(extract(year FROM d) >= 2025)::text, (extract(year FROM ts) IN (1890, 2026))::text",
		"to_char(ts, 'YYYY'), to_json(ts)::text, ts::timestamp(0)::text, ARRAY[d]::text, least(d, 'infinity')::text",
		"count(*) OVER (ORDER BY d RANGE interval '1 year' PRECEDING), count(*) OVER (ORDER BY ts RANGE '1 day' PRECEDING)",
		"extract(year FROM d), extract(century FROM tz), (d > 'yesterday')::text, (tz < 'now')::text",
		"(d - date '2000-01-01')", "(ts - timestamp '2000-01-01')::text",
	} {
		db.agree(t, "SELECT "+e+" FROM m ORDER BY id")
	}
	db.agree(t, "SELECT min(d)::text, max(ts)::text, count(DISTINCT tz) FROM m")
	db.agree(t, "SELECT a.id, b.id FROM m a JOIN m b ON a.d = b.ts ORDER BY 1, 2")
	db.agree(t, "SELECT extract(year FROM date 'infinity'), to_timestamp('-Infinity'::float8)::text")
	if err := db.places["go"].SQL("SELECT id, d, ts, tz FROM m").ToTable("pg.copied", wayang.Create).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	db.agree(t, "SELECT 1 / (count(*) = 15)::int FROM m JOIN copied c USING (id) "+
		"WHERE (m.d, m.ts, m.tz) IS NOT DISTINCT FROM (c.d, c.ts, c.tz)")
}

// inZone returns the database with a time zone set, both on the server and in the contexts.
func (db onPostgres) inZone(t *testing.T, zone string) onPostgres {
	db.Exec(t, "SET TIME ZONE '"+zone+"'")
	zoned := onPostgres{db.Schema, map[string]*wayang.Context{}}
	for place, c := range db.places {
		zoned.places[place] = c.With(wayang.WithTimeZone(zone))
	}
	return zoned
}

func TestTimeZones(t *testing.T) {
	moments := newMoments(t)
	for _, zone := range []string{"Europe/Paris", "america/new_york", "Asia/Kolkata", "-3.5"} {
		db := moments.inZone(t, zone)
		for _, e := range []string{
			"tz::text, tz::timestamp::text, tz::date::text, tz::time::text, ts::timestamptz::text, d::timestamptz::text",
			"s::timestamptz::text, (tz > '2025-10-26 02:00')::text, (tz >= d)::text, (tz < ts)::text, 'at ' || tz",
			"(tz + interval '1 day')::text, (tz - interval '1 month 1 day 2 hours')::text, (tz + interval '24 hours')::text",
			"(tz + id * interval '1 day')::text, date_trunc('day', tz)::text, date_trunc('hour', tz)::text",
			"date_trunc('week', d)::text, date_trunc('day', tz, 'Asia/Tokyo')::text, (tz AT TIME ZONE 'UTC')::text",
			"extract(hour FROM tz), extract(dow FROM tz), date_part('year', tz)::text, date_part('epoch', tz)::text",
			"extract(timezone FROM tz), extract(timezone_hour FROM tz), extract(timezone_minute FROM tz)",
			"to_char(tz, 'YYYY-MM-DD HH24:MI OF TZH:TZM'), to_char(d, 'DD HH24'), to_char(ts, 'HH24 TZ')",
			"to_json(tz)::text, jsonb_build_object('a', ARRAY[tz])::text, ARRAY[tz]::text, format('%s', tz), concat(tz, 1)",
			"coalesce(tz, d)::text, (SELECT max(n.tz)::date::text FROM m n WHERE n.tz::date < m.d)",
			"CASE WHEN id < 11 THEN age(tz, timestamptz '2024-12-31 23:30')::text END",
			"CASE WHEN id < 11 THEN to_char(tz, 'TZ tz') END",
		} {
			db.agree(t, "SELECT "+e+" FROM m ORDER BY id")
		}
		for _, query := range []string{
			"SELECT tz::date::text, count(*), json_agg(tz ORDER BY id)::jsonb::text FROM m GROUP BY tz::date ORDER BY tz::date",
			"SELECT x::text FROM (SELECT d FROM m UNION SELECT tz FROM m) u (x) ORDER BY u.x",
			"SELECT x::text FROM (VALUES (date '2025-06-01'), (timestamptz '2025-06-01 12:00')) v (x)",
			"SELECT x::text FROM generate_series(timestamptz '2025-03-08 12:00', '2025-03-31', '1 day') x",
			"SELECT x::text FROM generate_series(date '2025-10-26', date '2025-10-27', '1 hour') x",
			"SELECT to_timestamp('2025-07-01 10', 'YYYY-MM-DD HH24')::text, to_timestamp('2025 +03', 'YYYY TZH')::text",
			"SELECT make_timestamptz(2025, 7, 1, 10, 0, 0)::text, to_timestamp(0)::text, timestamptz 'epoch'::text",
			"SELECT (localtimestamp = now()::timestamp)::text, (current_date = now()::date)::text",
			"WITH RECURSIVE r (x) AS (SELECT tz FROM m WHERE id = 1 UNION ALL " +
				"SELECT x + interval '1 day' FROM r WHERE x < '2025-04-01') SELECT x::text FROM r ORDER BY r.x",
		} {
			db.agree(t, query)
		}
	}
	moments.inZone(t, "CET").agree(t, "SELECT tz::text FROM m WHERE id < 11 ORDER BY id") // here it has summer time
}

func TestWritesAndPrintsInATimeZone(t *testing.T) {
	db := newMoments(t).inZone(t, "Europe/Paris")
	db.Exec(t, "CREATE TABLE w (local timestamp, instant timestamptz)")
	c := db.places["pg"]
	swapped := c.SQL("SELECT tz AS local, ts AS instant FROM m WHERE id = 1")
	if err := swapped.ToTable("pg.w", wayang.Append).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	for format, want := range map[string]string{
		"csv":   "local,instant\n2025-03-29 02:30:00,2025-03-29 01:30:00+01\n",
		"jsonl": `{"local":"2025-03-29T02:30:00","instant":"2025-03-29T01:30:00+01:00"}` + "\n",
	} {
		var printed bytes.Buffer
		err := c.SQL("SELECT * FROM w").ToWriter(&printed, format).Run(t.Context())
		if err != nil || printed.String() != want {
			t.Errorf("got %q, %v; want %q", printed.String(), err, want)
		}
	}
	_, err := c.With(wayang.WithTimeZone("Mars/Olympus")).SQL("SELECT 1").Collect(t.Context())
	if err == nil || !strings.Contains(err.Error(), "not recognized") {
		t.Errorf("an unknown zone gives %v", err)
	}
}
