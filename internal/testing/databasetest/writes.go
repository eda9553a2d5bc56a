package databasetest

import (
	"fmt"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Shop returns the script for customers, and for orders that refer to the first two with an action, if any.
func Shop(action string) string {
	return `CREATE TABLE customers (id BIGINT PRIMARY KEY, name TEXT, note TEXT DEFAULT 'new');
		CREATE TABLE orders (id BIGINT PRIMARY KEY, customer BIGINT REFERENCES customers (id) ` + action + `);
		INSERT INTO customers VALUES (1, 'a', 'old'), (2, 'b', 'old'), (3, 'c', 'old');
		INSERT INTO orders VALUES (10, 1), (20, 2)`
}

func (e Engine) referencedTable(t *testing.T) {
	const customers, orders = "SELECT * FROM db.customers ORDER BY id", "SELECT * FROM db.orders ORDER BY id"
	actions := []string{""}
	if e.Cascades {
		actions = append(actions, "ON DELETE CASCADE", "ON DELETE SET NULL", "ON DELETE SET DEFAULT", "ON DELETE RESTRICT")
	}
	for _, action := range actions {
		db := e.New(t, Shop(action))
		db.Fails("foreign key", db.Write("customers(id, name)", wayang.Replace, "(1, 'x')"))
		db.Fails("customers: ", db.Write("customers(name)", wayang.Replace, "('x'), ('y')"))
		db.Fails("unique", db.Write("customers(id, name)", wayang.Replace, "(1, 'x'), (2, 'y'), (2, 'z')"))
		db.Gives(customers, "1,a,old; 2,b,old; 3,c,old")
		db.Succeeds(db.Write("customers(id, name)", wayang.Replace, "(1, 'x'), (2, 'y'), (4, 'z')"))
		db.Gives(customers, "1,x,new; 2,y,new; 4,z,new")
		db.Gives(orders, "10,1; 20,2")
		if !e.Cascades {
			continue // DuckDB takes a deleted row to refer to its parent until the commit
		}
		db.Succeeds(db.Write("orders(id, customer)", wayang.Replace, "(30, 5)"),
			db.Write("customers(id, name)", wayang.Replace, "(5, 'v')"))
		db.Succeeds(db.Write("customers(id, name)", wayang.Replace, "(6, 'w')"),
			db.Write("orders(id, customer)", wayang.Upsert, "(30, 6)", "id"))
		db.Gives(customers, "6,w,new")
		db.Gives(orders, "30,6")
	}
	if e.Cascades {
		e.updatedKey(t)
	}
}

func (e Engine) updatedKey(t *testing.T) {
	for _, action := range []string{"CASCADE", "SET NULL"} {
		db := e.New(t, `CREATE TABLE users (id BIGINT PRIMARY KEY, mail TEXT UNIQUE);
			CREATE TABLE posts (mail TEXT REFERENCES users (mail) ON UPDATE `+action+`);
			INSERT INTO users VALUES (1, 'a'), (2, 'b'); INSERT INTO posts VALUES ('a')`)
		db.Fails("would change posts", db.Write("users(id, mail)", wayang.Upsert, "(1, 'x')", "id"))
		db.Succeeds(db.Write("users(id, mail)", wayang.Upsert, "(1, 'a'), (2, 'y')", "id"))
		db.Gives("SELECT users.*, posts.mail FROM db.users, db.posts ORDER BY id", "1,a,a; 2,y,a")
	}
}

func (e Engine) usersTableOfOurName(t *testing.T) {
	db := e.New(t, "CREATE TABLE wayang_rows_1 (n BIGINT); INSERT INTO wayang_rows_1 VALUES (0)")
	db.Fails("division by zero", db.SQL("SELECT 1 / n AS n FROM db.wayang_rows_1").ToTable("db.t", wayang.Create))
	db.Succeeds(db.SQL("SELECT n FROM generate_series(1, 5000) n").ToTable("db.wayang_rows_1", wayang.Append))
	db.Gives("SELECT count(*) FROM db.wayang_rows_1", "5001")
}

func (e Engine) textIntoAnyColumn(t *testing.T) {
	const target = "t(ok, n, price, f, day, moment, id)"
	const row = "('t', '%s', '1.50', '1e3', '2026-01-31', '2026-01-31T08:00:00', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11')"
	db := e.New(t, `CREATE TABLE t (ok BOOLEAN, n BIGINT, price DECIMAL(10,2), f FLOAT8, day DATE, moment TIMESTAMP,
		id UUID)`)
	db.Fails("1.5", db.Write(target, wayang.Append, fmt.Sprintf(row, "1.5")))
	db.Succeeds(db.Write(target, wayang.Append, fmt.Sprintf(row, "007")))
	db.Succeeds(db.Write("t(ok, day)", wayang.Append, "('f', NULL::text)"))
	db.Gives("SELECT * FROM db.t ORDER BY ok", "false,NULL,NULL,NULL,NULL,NULL,NULL; "+
		"true,7,1.50,1000,2026-01-31,2026-01-31 08:00:00,a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")
}

func (e Engine) keysThatStoringMerges(t *testing.T) {
	db := e.New(t, "CREATE TABLE t (k DECIMAL(5,1) PRIMARY KEY, v TEXT)")
	if e.NeverRounds {
		db.Fails(`cannot hold "1.01"`, db.Write("t(k, v)", wayang.Upsert, "(1.01, 'a'), (1.02, 'b')", "k"))
		db.Fails("2 of the rows have k = 1", db.Write("t(k)", wayang.Upsert, "('1'), ('1.0')", "k"))
		return
	}
	db.Fails("several of the rows have k = 1", db.Write("t(k, v)", wayang.Upsert, "(1.01, 'a'), (1.02, 'b')", "k"))
	db.Fails("several of the rows have k = 1", db.Write("t(k)", wayang.Upsert, "('1'), ('1.0')", "k"))
	db.Succeeds(db.Write("t(k, v)", wayang.Upsert, "(1.01, 'a'), (1.12, 'b')", "k"))
	db.Gives("SELECT * FROM db.t ORDER BY k", "1.0,a; 1.1,b")
}

func (e Engine) longValues(t *testing.T) {
	db := e.New(t, "CREATE TABLE t (n BIGINT, s TEXT)")
	db.Succeeds(db.SQL("SELECT n, CASE WHEN n <> 3 THEN repeat(n::text, 400000) END AS s FROM generate_series(1, 9) n").
		ToTable("db.t", wayang.Append))
	var seen string
	db.Succeeds(db.SQL("SELECT n, s FROM db.t ORDER BY n").To(platforms.SinkFunc(func(batch *vector.Batch) error {
		if size := batch.RangeSize(0, batch.Len); size > 2*vector.BatchBytes {
			t.Errorf("a batch has %d bytes", size)
		}
		for i := range batch.Len {
			text, _ := batch.Columns[1].Value(i).(string)
			seen += fmt.Sprintf("%d%.1s ", batch.Columns[0].Value(i), text)
		}
		return nil
	})))
	if want := "11 22 3 44 55 66 77 88 99 "; seen != want {
		t.Errorf("got %q, want %q", seen, want)
	}
}
