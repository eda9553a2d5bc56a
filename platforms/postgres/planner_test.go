package postgres_test

import (
	"testing"

	"github.com/wayang/wayang"
)

func TestThePlannerRefusesNothingThatHasAnAnswer(t *testing.T) {
	db := usual.New(t, `CREATE TABLE days (day DATE, n INT); CREATE TABLE moments (moment TIMESTAMP, n INT);
		INSERT INTO moments VALUES ('2024-01-31', 1)`)
	db.Context = db.With(wayang.WithoutRewrites())
	db.Gives("SELECT count(*) FROM db.moments m FULL JOIN db.days d ON moment = day AND m.n IS NOT NULL", "1")
	db.Gives("SELECT never - DATE '2024-01-31' FROM (SELECT DATE 'infinity' AS never FROM db.days) AS d", "")
}
