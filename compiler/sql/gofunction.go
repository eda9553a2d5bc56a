package sql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// CheckFunctionName returns an error unless a call of that name reaches [Binder.Functions].
func CheckFunctionName(name string) error {
	if plain, _ := regexp.MatchString(`^[A-Za-z_]\w*$`, name); !plain {
		return fmt.Errorf("%q is not a name of letters, digits and underscores", name)
	}
	lower := strings.ToLower(name)
	items, err := syntax.ParseItems(compiler.Source{Text: name + "(1)"})
	if err != nil || !items[0].Expr.Is(syntax.Call, lower) ||
		slices.Contains(fixedFunctions, lower) || slices.Contains(callLikeWords, lower) {
		return fmt.Errorf("SQL already has a meaning for %s", name)
	}
	return nil
}

// fixedFunctions are the built-in functions that no function of a program's may replace. The list never grows, so that
// a new built-in function breaks no program that has its own of that name.
var fixedFunctions = strings.Fields(`
	abs acos age any_value array array_agg array_contains array_length array_to_string ascii asin atan atan2 avg
	between bit_length bool_and bool_or btrim cardinality cast cbrt ceil ceiling char_length character_length chr
	coalesce concat concat_ws contains corr cos cot count count_if covar_pop covar_samp cume_dist date date_part
	date_trunc datepart day degrees dense_rank element_at ends_with every exists exp extract first_value floor
	generate_series greatest grouping hour if ifnull iif initcap instr isnan lag last_day last_value lcase lead least
	left len length list_contains ln log log10 log2 lower lpad ltrim make_date make_timestamp max md5 mean median min
	minute mod mode month now nth_value ntile nullif nvl nvl2 octet_length percent_rank percentile_cont
	percentile_disc pi pow power quantile_cont quantile_disc quarter radians random rank regexp_count regexp_extract
	regexp_like regexp_replace regexp_split_to_array regexp_split_to_table regexp_substr regr_avgx regr_avgy
	regr_count regr_intercept regr_r2 regr_slope repeat replace reverse right round row_hash row_number rpad rtrim
	second sign sin split split_part sqrt starts_with statement_timestamp stddev stddev_pop stddev_samp string_agg
	string_split string_to_array string_to_table strpos subscript substr substring sum tan timezone to_char to_date
	to_timestamp transaction_timestamp translate trim trunc try_cast ucase unnest upper var_pop var_samp variance
	week width_bucket year`)

// callLikeWords are the keywords that parse as calls.
var callLikeWords = []string{"any", "some", "all", "rollup", "cube"}

func (s *scope) goCall(c *call, f *operators.GoFunction) operators.Expr {
	s.refuseModifiers(c)
	args := s.exprs(s.inOrderOf(signature{}, c))
	if s.err != nil {
		return null()
	}
	e, err := f.Call(args...)
	if !s.check(c.at, err) {
		return null()
	}
	s.inference.observe(e.Operands()...)
	return e
}
