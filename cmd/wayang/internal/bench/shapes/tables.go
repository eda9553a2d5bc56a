package shapes

import "slices"

// kind is a family of types that take the same operations.
type kind int

const (
	integer kind = iota
	decimal
	double
	text
	timestamp
	date
)

// column is a column of the everyday tables, or an expression over one.
type column struct {
	sql  string
	kind kind
	few  bool // whether it has at most a few thousand values
	// Conditions take a number's constants from between 0 and high, and a text's from words.
	high  int
	words []string
}

// table is what a FROM clause offers.
type table struct {
	from    string
	key     string // columns that are unique together
	columns []column
}

var (
	countries = []string{"US", "DE", "BR", "JP", "PL", "KR"}
	nouns     = []string{"garden", "coffee", "laptop", "guitar", "yellow", "novel"}

	events = table{"events", "event_id", []column{
		{sql: "ts", kind: timestamp},
		{sql: "user_id", kind: integer, high: 1_000_000},
		{sql: "session_id", kind: text, words: []string{"ab", "c0f", "7"}},
		{sql: "country", kind: text, few: true, words: countries},
		{sql: "device", kind: text, few: true, words: []string{"mobile", "desktop", "tv"}},
		{sql: "kind", kind: text, few: true, words: []string{"view", "search", "purchase"}},
		{sql: "url", kind: text, words: nouns},
		{sql: "referrer", kind: text, few: true, words: nouns},
		{sql: "user_agent", kind: text, few: true, words: []string{"iPhone", "Firefox", "Bot"}},
		{sql: "status", kind: integer, few: true, high: 500},
		{sql: "bytes", kind: integer, high: 100_000},
		{sql: "duration_ms", kind: double, high: 800},
		{sql: "revenue", kind: decimal, high: 500},
	}}
	readings = table{"readings", "sensor, ts", []column{
		{sql: "sensor", kind: integer, few: true, high: 1000},
		{sql: "ts", kind: timestamp},
		{sql: "temperature", kind: double, high: 32},
		{sql: "humidity", kind: integer, few: true, high: 90},
		{sql: "site", kind: text, few: true, words: []string{"site-3", "site-17"}},
	}}
	payments = table{"payments", "payment_id", []column{
		{sql: "user_id", kind: integer, high: 100_000},
		{sql: "merchant", kind: integer, high: 20_000},
		{sql: "day", kind: date, few: true},
		{sql: "amount", kind: decimal, high: 2000},
		{sql: "state", kind: text, few: true, words: []string{"settled", "refunded", "failed"}},
	}}
	stock = table{"stock", "item_id", []column{
		{sql: "sku", kind: text, words: []string{"SKU-A", "FF", "07"}},
		{sql: "warehouse", kind: integer, few: true, high: 400},
		{sql: "units", kind: integer, few: true, high: 1000},
		{sql: "price", kind: decimal, high: 1000},
	}}
	users = table{"users", "user_id", []column{
		{sql: "email", kind: text, words: nouns},
		{sql: "home", kind: text, few: true, words: countries},
		{sql: "plan", kind: text, few: true, words: []string{"free", "pro", "team"}},
		{sql: "age", kind: integer, few: true, high: 78},
	}}

	tables = []table{events, events, readings, payments, stock}
)

// joined returns a table with the columns of its users.
func (t table) joined(how string) table {
	return table{t.from + " " + how + " users USING (user_id)", t.key, slices.Concat(t.columns, users.columns)}
}
