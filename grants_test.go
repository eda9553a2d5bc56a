package wayang_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/platforms"
)

func grantsContext(t *testing.T) *wayang.Context {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"vault.csv":  "id,region,code,pin\n1,eu,10,p1\n2,us,classified,p2\n3,eu,30,p3\n4,uk,mine,p4\n",
		"teas.csv":   "id\n10\n",
		"ragged.csv": "a,b\n1,2\n\"classified,4\n",
	} {
		lo.Must0(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	wc := wayang.New(wayang.WithPaths(true))
	wc.AddFolder(dir)
	wc.AddFiles("Teas", filepath.Join(dir, "vault.csv"))
	wc.AddView("eu", "SELECT id, code FROM vault WHERE region = 'eu'")
	wc.AddView("uk", "SELECT id, code AS label FROM vault WHERE region = 'uk'")
	wc.AddView("upon", "SELECT max(id) AS top FROM eu")
	wc.AddView("open", "SELECT id FROM teas")
	wc.AddView("wrong", "SELECT pinn FROM vault")
	wc.AddView("failing", "SELECT id FROM vault WHERE code::int > 0")
	wc.AddView("torn", "SELECT * FROM ragged")
	return wc
}

func answerOf(t *testing.T, wc *wayang.Context, query string) string {
	result, err := wc.SQL(query).Collect(t.Context())
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(result.Rows)
}

func TestGrants(t *testing.T) {
	whole := grantsContext(t)
	const views = "eu uk upon wrong failing torn open teas"
	for _, test := range []struct{ grants, query, want string }{
		{"", "SELECT 1", "[[1]]"},
		{"", "SELECT * FROM teas", `unknown table "teas": there are no tables`},
		{"*", "SELECT count(*) FROM vault", "[[4]]"},
		{"FS.*", "SELECT count(*) FROM wayang.fs.vault", "[[4]]"},
		{"VAULT", "SELECT count(*) FROM Vault", "[[4]]"},
		{`"VAULT"`, "SELECT count(*) FROM vault", "unknown table"},
		{"teas", `SELECT * FROM Teas`, "[[10]]"},
		{"teas", `SELECT * FROM "Teas"`, "unknown table"},
		{"TEAS", `SELECT * FROM teas`, "unknown table"},
		{"teas.", `SELECT 1`, `a grant: "teas." is not a name`},
		{"teas", `SELECT * FROM 'x.csv'`, "a path in place of a table's name"},
		{"upon", "SELECT * FROM upon", "[[3]]"},
		{"upon", "SELECT * FROM eu", "unknown table"},
		{"upon teas", "SELECT table_name FROM information_schema.tables WHERE table_schema = 'fs' ORDER BY 1", "[[teas] [upon]]"},
		{views, "SELECT * FROM vaul", `unknown table "vaul"`},
		{views, "SELECT pin FROM eu", `unknown column "pin"`},
		{views, "WITH vault AS (SELECT 1) SELECT count(*) FROM eu", "[[2]]"},
		{views, "SELECT id FROM eu WHERE code::int > 10", "[[3]]"},
		{views, "SELECT eu.id FROM eu, teas WHERE code::int = teas.id", "[[1]]"},
		{views, "SELECT (SELECT max(id) FROM eu WHERE code::int = teas.id) FROM teas", "[[1]]"},
		{views, "SELECT id FROM uk WHERE label::int > 0", `"mine"`},
		{views, "SELECT * FROM wrong", `view "wrong" cannot be read, and the cause is withheld`},
		{views, "SELECT * FROM failing", "invalid input syntax; the details are withheld"},
		{views, "SELECT * FROM torn", "withheld"},
		{views, "EXPLAIN ANALYZE SELECT * FROM uk WHERE id > 1", "Scan uk [id, label]"},
		{views, "EXPLAIN SELECT * FROM teas WHERE id IN (SELECT top FROM upon)", "The plan is withheld"},
		{views, "EXPLAIN SELECT * FROM open", "teas.csv"},
	} {
		got := answerOf(t, whole.With(wayang.WithGrants(strings.Fields(test.grants)...)), test.query)
		if !strings.Contains(got, test.want) {
			t.Errorf("%s, with %q: got %s", test.query, test.grants, got)
		}
		for _, hidden := range []string{"vault", "region", "pin", "classified", "ragged"} {
			if strings.Contains(got, hidden) && !strings.Contains(test.query, hidden) {
				t.Errorf("%s, with %q, reveals %s: %s", test.query, test.grants, hidden, got)
			}
		}
	}
}

func TestGrantsOnlyNarrow(t *testing.T) {
	wc := grantsContext(t).With(wayang.WithGrants("eu", "uk"), wayang.WithGrants("*"), wayang.WithGrants("uk", "teas"))
	if tables := lo.Must(wc.Tables(t.Context())); len(tables) != 1 || tables[0].Name != "uk" {
		t.Error(tables)
	}
	whole := grantsContext(t)
	_, err := whole.SQL("SELECT 1").Union(whole.With(wayang.WithGrants()).SQL("SELECT id FROM vault")).Collect(t.Context())
	if err == nil || !strings.Contains(err.Error(), "context has grants") {
		t.Error(err)
	}
	err = wc.SQL("SELECT 1 AS a").ToTable("shop.t", wayang.Append).Run(t.Context())
	if err == nil || !strings.Contains(err.Error(), "only reading") {
		t.Error(err)
	}
}

func TestTheProgramGetsWhatIsWithheld(t *testing.T) {
	var details []string
	wc := grantsContext(t).With(wayang.WithGrants("failing", "eu"),
		wayang.WithWithheld(func(message string) { details = append(details, message) }))
	_, err := wc.SQL("SELECT * FROM failing").Collect(t.Context())
	if !errors.Is(err, platforms.ErrInvalidText) || len(details) != 1 || !strings.Contains(details[0], "classified") {
		t.Error(err, details)
	}
	plan := lo.Must(wc.With(wayang.WithReasons()).SQL("SELECT * FROM eu").To(platforms.SinkFunc(nil)).Explain(t.Context()))
	if text := fmt.Sprintf("%+v", *plan); !plan.Withheld || strings.Contains(text, "vault") {
		t.Error(text)
	}
}

func TestAGoFunctionSeesOnlyAViewsRows(t *testing.T) {
	wc := grantsContext(t)
	wc.AddView("joined", "SELECT code FROM vault, (VALUES ('eu'), ('fr')) r(name) WHERE region = name")
	lo.Must0(wayang.AddFunction(wc, "peek", func(code string) (string, error) {
		if code != "10" && code != "30" {
			t.Error("the function was given", code)
		}
		return code, nil
	}))
	const query = "SELECT count(*) FROM joined a, joined b WHERE peek(a.code) = peek(b.code) AND peek(a.code) > ''"
	if got := answerOf(t, wc.With(wayang.WithGrants("joined")), query); got != "[[2]]" {
		t.Error(got)
	}
}
