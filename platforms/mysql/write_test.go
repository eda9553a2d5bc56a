package mysql_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/platforms"
)

func TestAWriteChangesNoValue(t *testing.T) {
	const script = `CREATE TABLE t (n INT, u TINYINT UNSIGNED, d DECIMAL(5,2), wide DECIMAL(60,2), f FLOAT, x DOUBLE,
		money DOUBLE(10,2), flag BOOLEAN, y YEAR, bits BIT(3), day DATE, second DATETIME, stamp TIMESTAMP NULL, clock TIME,
		code CHAR(3), short VARCHAR(3), old TEXT CHARACTER SET latin1, size ENUM('s', 'm'), tags SET('a', 'b'),
		raw BINARY(2), doc JSON)`
	onEach(t, script, func(t *testing.T, f fixture) {
		for _, c := range []struct{ column, fits, stored, misfits string }{
			{"n", "2.0", "2", "2.5 | 2.5::double | '2.5' | 'x' | 3000000000 | DATE '2020-01-01'"},
			{"u", "255", "255", "-1 | 256"},
			{"d", "0.1::double", "0.10", "1.005 | 1000 | 1.0 / 3 | '1.005' | 0.1::double + 0.2"},
			{"wide", "1.0 / 4", "0.25", "1.005 | 'NaN'::numeric"},
			{"f", "0.1", "0.1", "0.123456789 | 16777217 | 'NaN'::real"},
			{"x", "1.0 / 3", "0.3333333333333333", "9007199254740993 | 'Infinity'::double"},
			{"money", "0.1", "0.1", "0.125::double"},
			{"flag", "1", "true", "2"},
			{"y", "2024", "2024", "24 | 1800"},
			{"bits", "7", "7", "8 | -1"},
			{"day", "TIMESTAMP '2020-01-01'", "2020-01-01", "TIMESTAMP '2020-01-01 10:00' | '2020-01-01 10:00'"},
			{"second", "DATE '2020-01-01'", "2020-01-01 00:00:00", "TIMESTAMP '2020-01-01 10:00:00.5'"},
			{"stamp", "TIMESTAMPTZ '2020-01-01 05:00+05'", "2020-01-01 00:00:00+00", "TIMESTAMPTZ '1960-01-01'"},
			{"clock", "'10:00'", "10:00:00", "TIME '10:00:00.5'"},
			{"code", "'a'::char(5)", "a", "'a ' | 'abcd'"},
			{"short", "123", "123", "'abc ' | 1234"},
			{"old", "'é€'", "é€", "'😀'"},
			{"size", "'m'", "m", "'M' | '1' | 1"},
			{"tags", "'a,b'", "a,b", "'c' | '3'"},
			{"raw", `'\x0100'::bytea`, `\x0100`, `'\x01'::bytea | '\x010203'::bytea`},
			{"doc", "'[1]'", "[1]", "'[1'"},
		} {
			write := func(value string) *wayang.Job {
				return f.SQL("SELECT "+value+" AS "+c.column).ToTable("db.t", wayang.Replace)
			}
			f.Succeeds(write(c.fits))
			for value := range strings.SplitSeq(c.misfits, " | ") {
				if err := write(value).Run(t.Context()); err == nil || !strings.Contains(err.Error(), c.column) {
					t.Errorf("writing %s to %s gave %v", value, c.column, err)
				}
			}
			f.Gives("SELECT "+c.column+" FROM db.t", c.stored)
		}
	})
}

func TestUpsertTouchesOnlyItsKeys(t *testing.T) {
	const script = `CREATE TABLE users (id INT PRIMARY KEY, mail VARCHAR(9) UNIQUE, n INT, twice INT AS (n * 2));
	INSERT INTO users (id, mail, n) VALUES (1, 'a', 1);
	CREATE TABLE old (id INT PRIMARY KEY) ENGINE = MyISAM; CREATE VIEW v AS SELECT id FROM users`
	onEach(t, script, func(_ *testing.T, f fixture) {
		f.Fails("duplicate", f.Write("users(id, mail, n)", wayang.Upsert, "(2, 'a', 2)", "id"))
		f.Fails("duplicate", f.Write("users(id, mail, n)", wayang.Upsert, "(2, 'A', 2)", "mail"))
		f.Fails("unique index on (n)", f.Write("users(id, n)", wayang.Upsert, "(1, 1)", "n"))
		f.Succeeds(f.Write("users(id, mail, n)", wayang.Upsert, "(0, 'b', 2), (1, 'a', 3)", "mail"))
		f.Gives("SELECT * FROM db.users ORDER BY id", "0,b,2,4; 1,a,3,6")

		f.Fails("MyISAM", f.Write("old(id)", wayang.Append, "(1)"))
		f.Fails("view", f.Write("v(id)", wayang.Append, "(5)"))

		f.Succeeds(f.Write("words(w, n)", wayang.Upsert, "('a', 1), ('A', 2), ('a ', 3)", "w"))
		f.Succeeds(f.Write("words(w, n, added)", wayang.Upsert, "('A', 4, '😀')", "w"))
		f.Gives("SELECT * FROM db.words ORDER BY w", "A,4,😀; a,1,NULL; a ,3,NULL")
	})
}

func TestReplacingATableWhoseTextKeyIsReferredTo(t *testing.T) {
	const script = `CREATE TABLE codes (code VARCHAR(9) CHARACTER SET latin1 PRIMARY KEY, n INT);
	CREATE TABLE uses (code VARCHAR(9) CHARACTER SET latin1, FOREIGN KEY (code) REFERENCES codes (code) ON DELETE CASCADE);
	INSERT INTO codes VALUES ('é', 1), ('b', 1), ('c', 1); INSERT INTO uses VALUES ('é')`
	onEach(t, script, func(_ *testing.T, f fixture) {
		f.Fails("would change uses", f.Write("codes(code, n)", wayang.Replace, "('É', 2)"))
		f.Succeeds(f.Write("codes(code, n)", wayang.Replace, "('é', 2), ('B', 2)"))
		f.Gives("SELECT code, n, (SELECT count(*) FROM db.uses) FROM db.codes ORDER BY code", "B,2,1; é,2,1")
	})
}

func TestOverwritingWhatIsReadInATableOfAnyTypes(t *testing.T) {
	const script = `CREATE TABLE t (id INT PRIMARY KEY, n INT, place POINT, doc JSON, bits BIT(9), f FLOAT, raw BLOB);
	INSERT INTO t VALUES (1, 1, point(1, 2), '[1]', 5, 0.1, 'x')`
	onEach(t, script, func(_ *testing.T, f fixture) {
		f.Succeeds(f.SQL("SELECT id, n + 1 AS n, doc, bits, f, raw FROM db.t").ToTable("db.t", wayang.Upsert, "id"))
		f.Gives("SELECT n, doc, bits, f, raw FROM db.t", `2,[1],5,0.1,\x78`)
	})
}

func TestIncrementalLoadAndHistory(t *testing.T) {
	const script = `CREATE TABLE source (id INT PRIMARY KEY, city VARCHAR(9), changed DATETIME NOT NULL);
	INSERT INTO source VALUES (1, 'Bonn', '2020-01-01'), (2, 'Lyon', '2020-01-02')`
	onEach(t, script, func(t *testing.T, f fixture) {
		load := func() *wayang.Job {
			rows := f.Table("db.source").Incremental("cities", wayang.IncrementalOptions{Cursor: "changed"})
			versions := wayang.TableOptions{Mode: wayang.History, Key: []string{"id"}, Newest: "changed"}
			return wayang.Together(rows.ToTable("db.log", wayang.Append), rows.ToTable("db.now", wayang.Upsert, "id"),
				rows.ToTableWith("db.versions", versions))
		}
		f.Succeeds(load())
		f.database.Exec(t, "UPDATE source SET city = 'bonn', changed = '2020-01-02' WHERE id = 1")
		var runs sync.WaitGroup
		for range 3 {
			runs.Go(func() {
				if err := load().Run(t.Context()); err != nil && !errors.Is(err, platforms.ErrStateChanged) {
					t.Error(err)
				}
			})
		}
		runs.Wait()
		f.Gives("SELECT id, city FROM db.log ORDER BY id, changed", "1,Bonn; 1,bonn; 2,Lyon")
		f.Gives("SELECT id, city FROM db.now ORDER BY id", "1,bonn; 2,Lyon")
		f.Gives("SELECT city, valid_to::date FROM db.versions ORDER BY city", "Bonn,2020-01-02; Lyon,NULL; bonn,NULL")

		f.database.Exec(t, "DROP TABLE log")
		f.Succeeds(load())
		f.Gives("SELECT id, city FROM db.log ORDER BY id", "1,bonn; 2,Lyon")
	})
}

func TestANewTableAppearsOnlyWithAllItsRows(t *testing.T) {
	onEach(t, "SELECT 1", func(t *testing.T, f fixture) {
		tables := func() (count int) {
			const sql = "SELECT count(*) FROM information_schema.tables WHERE table_schema = database()"
			if err := f.database.Admin.QueryRow(sql).Scan(&count); err != nil {
				t.Fatal(err)
			}
			return count
		}
		const rows = "SELECT n, 1 / (%d - n) AS share, repeat('x', 100) AS s FROM generate_series(1, 20000) n"
		f.Fails("division by zero", f.SQL(fmt.Sprintf(rows, 20000)).Pin(platforms.Go).ToTable("db.t", wayang.Create))
		if left := tables(); left != 0 {
			t.Errorf("the job has left %d tables", left)
		}
		var writers sync.WaitGroup
		for range 3 {
			writers.Go(func() { f.Succeeds(f.SQL(fmt.Sprintf(rows, 0)).Pin(platforms.Go).ToTable("db.t", wayang.Append)) })
		}
		writers.Wait()
		f.Gives("SELECT count(*) FROM db.t", "60000")
		if made := tables(); made != 1 {
			t.Errorf("the jobs have made %d tables", made)
		}
	})
}

func TestResidentRowsAreWrittenInPlace(t *testing.T) {
	const script = "CREATE TABLE a (n INT); CREATE TABLE b (n INT); INSERT INTO a VALUES (1), (2)"
	onEach(t, script, func(_ *testing.T, f fixture) {
		resident := f.With(wayang.WithResident("db"))
		f.Succeeds(resident.Table("db.a").Select("n + 1 AS n").ToTable("db.b", wayang.Replace))
		f.Gives("SELECT sum(n) FROM db.b", "5")
		f.Fails("resident", resident.Table("db.b").Select("n + 1 AS n").ToTable("db.b", wayang.Replace))
	})
}
