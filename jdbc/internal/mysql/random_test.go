package mysql_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

var (
	queries = flag.Int("queries", 300, "how many random queries to compare with MySQL")
	seed    = flag.Uint64("seed", 1, "the seed of the first random query")
)

// grammar has, for each kind of expression, its leaves and then its other forms. <kind> stands for an expression.
//
// It keeps clear of what MySQL itself answers differently from one plan to the next, and of what docs/mysql.md lists
// as a difference: overflow, dates with a zero in them, and the last digits of floats and quotients.
// It also avoids some oddities of MySQL's types: a bare NULL is binary, the negative of a negative constant is a
// DECIMAL, STRCMP is a boolean in JSON, and a window's average of ASCII stops at 99.9999.
var grammar = map[string][2]string{
	"int": {
		`id; qty; customer_id; paid; 0; 1; 2; 3; -1; 7; 12; 100; NULLIF(1, 1)`,
		`(<int> + <int>); (<int> - <int>); (<int> * <small>); (<exact> DIV <exact>); (<int> % <int>); (- (<int> + qty)); ABS(<int>);
		SIGN(<number>); <test>; CAST(<number> AS SIGNED); CAST(<digits> AS SIGNED); LENGTH(<text>); CHAR_LENGTH(<any>);
		LOCATE(<text>, <text>); LOCATE('l', <text>, <small>); INSTR(<text>, <text>); ASCII(<text>);
		STRCMP(<text>, <text>); FIELD(<text>, <text>, <text>); FIELD(<int>, <exact>, <int>); FIND_IN_SET(<text>, <text>);
		<datepart>(<moment>); <clockpart>(<clocked>); WEEK(<moment>, <mode>); YEARWEEK(<moment>, <mode>);
		EXTRACT(<unit> FROM <datetime>); DATEDIFF(<moment>, <moment>); TIMESTAMPDIFF(<longunit>, <moment>, <moment>);
		TIME_TO_SEC(<time>); IF(<truth>, <int>, <int>); IFNULL(<int>, <int>); NULLIF(<int>, <number>);
		GREATEST(<int>, <int>); LEAST(<int>, <int>, <int>); CASE <int> WHEN <int> THEN <int> ELSE <int> END;
		ROUND(<int>, <places>); TRUNCATE(<int>, <places>); CAST(<int> & 13 AS SIGNED);
		(SELECT COUNT(*) FROM customers c WHERE c.id < <small>)`,
	},
	"decimal": {
		`price; rate; 0.5; 1.25; -2.50; 100.0; 0.001`,
		`(<decimal> + <exact>); (<exact> - <decimal>); (<decimal> * <small>); (price * <exact>); (<exact> / <small>);
		(<exact> / price); (<decimal> % <exact>); (- <decimal>); ABS(<decimal>); ROUND(<decimal>, <places>);
		TRUNCATE(<decimal>, <places>); CAST(<number> AS DECIMAL(12, 3)); CAST(<exact> AS DECIMAL(3, 1));
		CAST(<digits> AS DECIMAL(8, 2)); IF(<truth>, <decimal>, <exact>); COALESCE(<decimal>, <exact>);
		NULLIF(<decimal>, <exact>); GREATEST(<decimal>, <exact>); CASE WHEN <truth> THEN <decimal> END;
		(FLOOR(<decimal>) + 0.0); (CEIL(<decimal>) * 1.0)`,
	},
	"double": {
		`1.5e0; -0.25e0; 2e0; 1e3; (qty * 0.5e0); (id / 4e0)`,
		`(<double> + <int>); (<int> - <double>); (<double> * <small>); (<double> / 8); (<digits> + <int>); (<double> % 4);
		ROUND(<double>); FLOOR(<double>); CEIL(<double>); ABS(<double>); CAST(<int> AS DOUBLE); POW(<small>, 2);
		IF(<truth>, <double>, <int>); COALESCE(<int>, <double>); LEAST(<double>, <int>)`,
	},
	"inexact": {
		`weight`,
		`(<plain> / <double>); (weight * <plain>); SQRT(<plain>); LN(<plain>); LOG10(<plain>); LOG(<small>, <plain>);
		EXP(<small>); ATAN(<plain>); ROUND(weight, <places>); TRUNCATE(weight, <places>); (<text> + 0)`,
	},
	"text": {
		`status; note; code; 'a'; ''; 'new'; 'Hello'; ' x '; 'l'; ','; 'é'; NULLIF('a', 'a')`,
		`CONCAT(<text>, <any>); CONCAT(<any>, '/', <any>); CONCAT_WS(<text>, <any>, <text>); UPPER(<text>); LOWER(<any>);
		LEFT(<any>, <small>); RIGHT(<text>, <small>); SUBSTRING(<text>, <small>); SUBSTRING(<any>, <small>, <small>);
		SUBSTRING_INDEX(<text>, <text>, <small>); TRIM(<text>); LTRIM(<text>); RTRIM(<text>); TRIM(<side> <text> FROM <text>);
		LPAD(<any>, <small>, <text>); RPAD(<text>, <small>, '.'); REPLACE(<text>, <text>, <text>); REVERSE(<text>);
		REPEAT(<text>, <small>); INSERT(status, <small>, <small>, <text>); CAST(<any> AS CHAR); CAST(<any> AS CHAR(4));
		DATE_FORMAT(<moment>, <format>); DAYNAME(<moment>); MONTHNAME(<moment>); FORMAT(<exact>, <places>); HEX(<text>);
		MD5(<text>); ELT(<small>, <text>, <any>); IF(<truth>, <text>, <any>); COALESCE(<any>, <text>, 'z');
		NULLIF(<text>, <text>); GREATEST(<text>, <text>); CASE <text> WHEN <text> THEN <any> ELSE 'else' END;
		(<datetext> + INTERVAL <small> <unit>); REGEXP_REPLACE(<text>, <regexp>, '#'); REGEXP_SUBSTR(<text>, <regexp>);
		CAST(JSON_UNQUOTE(JSON_EXTRACT(JSON_OBJECT('k', <text>, 'n', <int> + 0), <path>)) AS CHAR)`,
	},
	"date": {
		`day; DATE '2024-02-29'; DATE '2021-01-01'`,
		`DATE(<moment>); CAST(<moment> AS DATE); (<date> + INTERVAL <small> <dayunit>); LAST_DAY(<moment>);
		DATE_SUB(<date>, INTERVAL <small> <dayunit>); ADDDATE(<date>, <small>); MAKEDATE(YEAR(<date>), <small>);
		FROM_DAYS(TO_DAYS(<moment>) - 3); STR_TO_DATE(DATE_FORMAT(<moment>, '%d.%m.%Y'), '%d.%m.%Y');
		IF(<truth>, <date>, <date>); COALESCE(<date>, <date>); LEAST(<date>, <date>)`,
	},
	"datetime": {
		`ts; TIMESTAMP '2024-01-31 23:59:59'; TIMESTAMP '2022-06-15 12:00:00.25'`,
		`CAST(<moment> AS DATETIME); CAST(<moment> AS DATETIME(3)); TIMESTAMP(<date>); (<datetime> + INTERVAL <small> <unit>);
		(<date> - INTERVAL <small> <clockunit>); TIMESTAMPADD(<unit>, <small>, <datetime>); ADDTIME(<datetime>, <time>);
		FROM_UNIXTIME(1700000000 + 4000 * <small>); FROM_UNIXTIME(UNIX_TIMESTAMP(<datetime>));
		CONVERT_TZ(<datetime>, '+01:00', '-03:30'); COALESCE(<datetime>, <date>); IF(<truth>, <date>, <datetime>);
		GREATEST(<datetime>, <date>); (<datetime> + INTERVAL '1 2:30' DAY_MINUTE)`,
	},
	"time": {
		`at_time; TIME '01:02:03'; TIME '30:00:00'`,
		`TIME(<datetime>); CAST(<datetime> AS TIME); SEC_TO_TIME(<small> * 4000); TIMEDIFF(<time>, <time>);
		TIMEDIFF(ts, TIMESTAMP(<datetime>)); SUBTIME(<time>, <time>); MAKETIME(<small>, 5, 6); COALESCE(<time>, <time>)`,
	},
	"test": {
		`(qty > 2); (status = 'paid'); (day >= '2024-01-01'); TRUE; FALSE`,
		`(<number> <compare> <number>); (<text> <compare> <text>); (<digits> <compare> <int>); (<date> <compare> <moment>);
		(<datetime> <compare> <moment>); (<time> <compare> <time>); (<any> IS NULL); (<any> IS NOT NULL); (NOT <truth>);
		(<truth> AND <truth>); (<truth> OR <truth>); (<truth> XOR <truth>); (<truth> IS TRUE); (<truth> IS NOT FALSE);
		(<number> BETWEEN <number> AND <number>); (<text> NOT BETWEEN <text> AND <text>); (<int> IN (<int>, <exact>, 3));
		(<datetime> BETWEEN <moment> AND <moment>); (<text> NOT IN (<text>, 'new')); (<any> LIKE <pattern>);
		(<text> REGEXP <regexp>); (<small> IN (SELECT c.id FROM customers c WHERE c.country = 'NO'));
		(<small> <order> ALL (SELECT c.id FROM customers c WHERE c.id < 3));
		EXISTS (SELECT 1 FROM customers c WHERE c.id = customer_id AND c.country <compare> 'NO')`,
	},
	"aggregate": {
		`COUNT(*); SUM(qty); AVG(price)`,
		`COUNT(<any>); COUNT(DISTINCT <int>); COUNT(DISTINCT <text>); SUM(<int>); SUM(price * <small>); SUM(<double>);
		AVG(<int>); AVG(<double>); MIN(<any>); MAX(<any>); SUM(<test>); SUM(<int>) / COUNT(*); 100 * SUM(price) / SUM(<int>);
		ROUND(AVG(<int>), 2); GROUP_CONCAT(<text>, <int>, price ORDER BY id); GROUP_CONCAT(DISTINCT <small>); VAR_POP(<small>);
		IFNULL(SUM(CASE WHEN <truth> THEN price END), 0)`,
	},
	"window": {
		`ROW_NUMBER() OVER (ORDER BY id)`,
		`RANK() OVER (ORDER BY <key> <direction>); DENSE_RANK() OVER (PARTITION BY <key> ORDER BY <key>);
		SUM(<int>) OVER (PARTITION BY <key> ORDER BY id); AVG(<int> + qty) OVER (ORDER BY id ROWS 2 PRECEDING);
		LAG(<any>) OVER (ORDER BY <key> <direction>, id); MAX(<text>) OVER (PARTITION BY <key>)`,
	},
	"query": {
		`SELECT id, <result> AS a, <result> AS b FROM orders; SELECT id, <result> AS a FROM orders WHERE <truth>;
		SELECT id, <result> AS a, <result> AS b, <result> AS c FROM orders; SELECT DISTINCT <key> AS a FROM orders;
		SELECT id FROM orders ORDER BY <key> <direction>, id LIMIT 1, 6; SELECT id, <window> AS w FROM orders;
		SELECT <aggregate> AS a, <aggregate> AS b FROM orders WHERE <truth>;
		SELECT <key> AS k, <aggregate> AS a, COUNT(*) AS n FROM orders GROUP BY k HAVING n <compare> 1 ORDER BY k <direction>;
		SELECT status, paid, <aggregate> AS a FROM (SELECT * FROM orders WHERE <truth>) t GROUP BY status, paid;
		SELECT customer_id, SUM(<small>) AS a, COUNT(*) AS n FROM orders GROUP BY customer_id WITH ROLLUP;
		SELECT <exact> AS a FROM orders UNION ALL SELECT <exact> FROM orders WHERE <truth>;
		SELECT <plain> AS a FROM orders UNION ALL SELECT <double> FROM orders;
		SELECT <text> AS a FROM orders UNION SELECT <date> FROM orders UNION SELECT <int> FROM orders;
		SELECT <date> AS a FROM orders UNION SELECT <datetime> FROM orders;
		WITH t AS (SELECT id, <moment> AS x FROM orders) SELECT id, CONCAT(x) AS a, x IS NULL AS b FROM t;
		SELECT o.id, c.name FROM (SELECT id, <int> AS x FROM orders) o LEFT JOIN customers c ON c.id <compare> o.x`,
	},

	"exact":   {`<int>; <decimal>`},
	"number":  {`<int>; <decimal>; <double>`},
	"plain":   {`<int>; <double>; price; rate; (price / <small>)`},
	"moment":  {`<date>; <datetime>; <date>; <datetime>; <datetext>`},
	"clocked": {`<datetime>; <time>`},
	"truth":   {`<test>; <test>; <test>; <number>; <digits>`},
	"any":     {`<int>; <decimal>; <double>; <text>; <text>; <date>; <datetime>`},
	"key":     {`(<int> + qty); (<decimal> + price); CONCAT(<text>, status); GREATEST(<date>, day); (<test> AND paid)`},
	"result":  {`<int>; <decimal>; <double>; <inexact>; <text>; <date>; <datetime>; <time>; <test>`},

	"small":     {`id; qty; 0; 1; 2; 3; 5; -1; -3`},
	"digits":    {`'12'; '-3.5'; '7 days'; 'none'; ' 4'; CONCAT(qty); LEFT(code, 2)`},
	"datetext":  {`'2024-03-15'; '2023-12-31 23:59:59'; '2024-1-5 6:07'; CONCAT(day); DATE_FORMAT(ts, '%Y-%m-01 %T')`},
	"places":    {`0; 1; 2; 4; -1`},
	"mode":      {`0; 1; 2; 3; 4; 5; 6; 7`},
	"order":     {`<; <=; >; >=`},
	"compare":   {`=; =; <>; <=>; <; <=; >; >=`},
	"direction": {`ASC; DESC`},
	"side":      {`LEADING; TRAILING; BOTH`},
	"dayunit":   {`DAY; WEEK; MONTH; QUARTER; YEAR`},
	"clockunit": {`HOUR; MINUTE; SECOND; MICROSECOND`},
	"longunit":  {`<dayunit>; HOUR`},
	"unit":      {`<dayunit>; <clockunit>`},
	"datepart":  {`YEAR; QUARTER; MONTH; DAY; DAYOFWEEK; WEEKDAY; DAYOFYEAR; WEEK; WEEKOFYEAR; YEARWEEK; TO_DAYS`},
	"clockpart": {`HOUR; MINUTE; SECOND; MICROSECOND`},
	"format":    {`'%Y-%m-%d'; '%y%m%d %H%i%s'; '%W, %M %D'; '%x-W%v'; '%X %V %U %u'; '%e.%c. %l:%i %p'; '%j %a %b %f'`},
	"pattern":   {`'%e%'; '_e%'; '2%'; '%'; '%0'; ''; '%\_%'`},
	"regexp":    {`'[a-e]+'; '^.'; 'l+o'; '\\d'; '(new|paid)$'; '\\s\\w'`},
	"path":      {`'$.k'; '$.n'; '$.x'; '$'`},
}

var hole = regexp.MustCompile(`<[a-z]+>`)

// generate returns an expression of a kind, with at most so many levels of functions.
func generate(random *rand.Rand, kind string, depth int) string {
	forms := grammar[kind][0]
	if grammar[kind][1] != "" && depth > 0 && random.IntN(5) > 0 {
		forms, depth = grammar[kind][1], depth-1
	}
	choices := strings.Split(forms, ";")
	return hole.ReplaceAllStringFunc(strings.TrimSpace(choices[random.IntN(len(choices))]), func(name string) string {
		return generate(random, strings.Trim(name, "<>"), depth)
	})
}

func TestRandomQueriesGiveMySQLsRows(t *testing.T) {
	p, agreed := newPair(t, inParquet(t), "fs"), 0
	for n := *seed; n < *seed+uint64(*queries); n++ {
		random := rand.New(rand.NewPCG(n, 0))
		query := generate(random, "query", 1+random.IntN(3))
		ours, ourErr := ask(t.Context(), p.ours, query)
		theirs, theirErr := ask(t.Context(), p.theirs, query)
		var found string
		if ourErr != nil || theirErr != nil {
			found = fmt.Sprintf("our error: %v\nMySQL's: %v", ourErr, theirErr)
		} else {
			found = difference(query, ours, theirs)
		}
		if found != "" {
			t.Errorf("-seed %d: %s\n%s", n, query, found)
		} else {
			agreed++
		}
	}
	t.Log(agreed, "queries agree")
}
