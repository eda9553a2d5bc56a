package jsondoc

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/wayang/wayang/internal/base/scalar"
)

func randomDocument(random *rand.Rand, depth int) string {
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	space := func() string { return oneOf("", "", "", " ", "\n\t\r") }
	text := func() string {
		return `"` + oneOf("", "a", "a long text, with ] and } in it!", "é #") + oneOf("", "", `\"`, `\\`, `\u00e9`) + `"`
	}
	if depth == 0 || random.IntN(4) == 0 {
		return space() + oneOf(text(), text(), "null", "true", "false", "0", "-12", "0.50", "1e5", "2.5E-3") + space()
	}
	isObject, parts := random.IntN(2) == 0, make([]string, random.IntN(4))
	for i := range parts {
		parts[i] = randomDocument(random, depth-1)
		if isObject {
			parts[i] = space() + text() + space() + ":" + parts[i]
		}
	}
	if isObject {
		return space() + "{" + strings.Join(parts, ",") + space() + "}" + space()
	}
	return space() + "[" + strings.Join(parts, ",") + space() + "]" + space()
}

func TestDocumentsReadAsInTheLibrary(t *testing.T) {
	const damage = "\"\\{}[],:0-+.eEu \x00\x1f\x7f\xa2\xdc"
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 30_000 {
		doc := randomDocument(random, 3)
		switch at := random.IntN(len(doc)); i % 4 {
		case 1, 2:
			doc = doc[:at] + string([]byte{damage[random.IntN(len(damage))]}) + doc[at+i%2:]
		case 3:
			doc = doc[:at]
		}
		var got, want []string
		for key, value := range Parts(doc) { // which must not panic even if the text is no document
			got = append(got, key, value)
		}
		valid := Check(doc) == nil
		if valid != gjson.Valid(doc) {
			t.Fatalf("%q: valid is %v", doc, valid)
		}
		if valid && !KindOf(doc).IsScalar() {
			for key, value := range gjson.Parse(doc).AllRaw() {
				want = append(want, key, value)
			}
		}
		if valid && !slices.Equal(got, want) {
			t.Fatalf("%q: got %q, want %q", doc, got, want)
		}
	}
}

func TestDepthIsLimited(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	if Check(nested(MaxDepth)) != nil || !errors.Is(Check(nested(MaxDepth+1)), scalar.ErrTooLarge) {
		t.Error("the limit is not at MaxDepth")
	}
}
