package kernel

import (
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// path is a JSON path, such as $.a[0].
type path struct {
	steps       []step
	hasWildcard bool // it may find several values
}

// step returns what one step of a path finds in a value.
type step func(value gjson.Result) []gjson.Result

func parsePath(text string) (*path, error) {
	p, r := &path{}, reader(strings.Trim(text, spaces))
	ok := r.accept("$")
	for r.takeAll(isSpace); ok && r != ""; r.takeAll(isSpace) {
		switch {
		case r.accept("."):
			ok = p.readMember(&r)
		case r.accept("["):
			ok = p.readElements(&r) && r.accept("]")
		default:
			ok = false
		}
	}
	if !ok {
		return nil, scalar.ErrInvalidArgument.Errorf("the JSON path %s is wrong or not supported", scalar.Quote(text))
	}
	return p, nil
}

func (p *path) readMember(r *reader) bool {
	r.takeAll(isSpace)
	if r.accept("*") {
		p.hasWildcard = true
		p.steps = append(p.steps, func(value gjson.Result) []gjson.Result {
			if !value.IsObject() {
				return nil
			}
			return lo.Map(members(value), func(m member, _ int) gjson.Result { return m.value })
		})
		return true
	}
	key := r.takeAll(func(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '$' || c >= 0x80 })
	isValid := key != "" && !isDigit(key[0])
	if key == "" && r.peek(0) == '"' {
		quoted := gjson.Parse(string(*r))
		key, isValid = quoted.Str, gjson.Valid(quoted.Raw) && r.accept(quoted.Raw)
	}
	p.steps = append(p.steps, func(value gjson.Result) []gjson.Result {
		if found := memberNamed(value, key); found.Exists() {
			return []gjson.Result{found}
		}
		return nil
	})
	return isValid
}

func memberNamed(object gjson.Result, name string) (last gjson.Result) {
	if object.IsObject() {
		object.ForEach(func(key, value gjson.Result) bool {
			if key.Str == name {
				last = value
			}
			return true
		})
	}
	return last
}

// elements takes a value that is no array for an array of one.
func elements(value gjson.Result) []gjson.Result {
	if value.IsArray() {
		return value.Array()
	}
	return []gjson.Result{value}
}

func (p *path) readElements(r *reader) bool {
	r.takeAll(isSpace)
	if r.accept("*") {
		r.takeAll(isSpace)
		p.hasWildcard = true
		p.steps = append(p.steps, func(value gjson.Result) []gjson.Result {
			if !value.IsArray() {
				return nil
			}
			return value.Array()
		})
		return true
	}
	first, ok := r.index()
	last := first
	if ok && r.accept("to") {
		last, ok = r.index()
		p.hasWildcard = true
	}
	p.steps = append(p.steps, func(value gjson.Result) []gjson.Result {
		all := elements(value)
		from, to := max(first.in(all), 0), min(last.in(all)+1, len(all))
		if from >= to {
			return nil
		}
		return all[from:to]
	})
	return ok
}

// index is a place in an array. A negative one counts from the end, where -1 is the last.
type index int

func (i index) in(all []gjson.Result) int {
	if i < 0 {
		return len(all) + int(i)
	}
	return int(i)
}

func (r *reader) index() (i index, ok bool) {
	defer r.takeAll(isSpace)
	r.takeAll(isSpace)
	fromEnd := r.accept("last")
	r.takeAll(isSpace)
	if fromEnd && !r.accept("-") {
		return -1, true
	}
	r.takeAll(isSpace)
	digits := r.takeAll(isDigit)
	if fromEnd {
		return index(-1 - number(digits)), digits != ""
	}
	return index(number(digits)), digits != ""
}

// find returns what the path in an argument finds in the first argument.
func find(r row, argument int) (found []gjson.Result, hasWildcard bool, err error) {
	p, err := remembered(r.memo, r.textOr(argument, "$"), parsePath)
	if err != nil {
		return nil, false, err
	}
	found = []gjson.Result{r.json(0)}
	for _, step := range p.steps {
		found = lo.FlatMap(found, func(value gjson.Result, _ int) []gjson.Result { return step(value) })
	}
	return found, p.hasWildcard, nil
}

func extract(r row) (operators.Value, error) {
	var texts []string
	isArray := r.count() > 2
	for i := 1; i < r.count(); i++ {
		found, hasWildcard, err := find(r, i)
		if err != nil {
			return nil, err
		}
		for _, value := range found {
			texts = append(texts, strings.TrimRight(value.Raw, spaces))
		}
		isArray = isArray || hasWildcard
	}
	switch {
	case len(texts) == 0:
		return nil, nil
	case isArray:
		return arrayText(texts), nil
	default:
		return texts[0], nil
	}
}

// atPath makes a function of the one value at an optional path.
func atPath(argument int, compute func(row, gjson.Result) operators.Value) func(row) (operators.Value, error) {
	return func(r row) (operators.Value, error) {
		found, hasWildcard, err := find(r, argument)
		if hasWildcard {
			return nil, scalar.ErrInvalidArgument.Errorf("this JSON path cannot have a wildcard or a range")
		}
		if len(found) == 0 {
			return nil, err
		}
		return compute(r, found[0]), nil
	}
}

func containsPath(r row) (operators.Value, error) {
	needsAll := strings.EqualFold(r.text(1), "all")
	if !needsAll && !strings.EqualFold(r.text(1), "one") {
		return nil, scalar.ErrInvalidArgument.Errorf("the second argument must be 'one' or 'all'")
	}
	for i := 2; i < r.count(); i++ {
		found, _, err := find(r, i)
		if err != nil || (len(found) > 0) != needsAll {
			return !needsAll, err
		}
	}
	return needsAll, nil
}
