package regex

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func oneOf(random *rand.Rand, choices string) string {
	words := strings.Split(choices, " ")
	return words[random.IntN(len(words))]
}

const atoms = `a a b ab aba k é / . . [ab] [^a] [^é] [^/] \w \d \pL ^ $ \b \B \n \x{fffd} ()`

func randomPattern(random *rand.Rand, depth int) string {
	var pattern strings.Builder
	for range 1 + random.IntN(4) {
		switch {
		case depth > 0 && random.IntN(6) == 0:
			pattern.WriteString("(" + randomPattern(random, depth-1) + "|" + randomPattern(random, depth-1) + ")")
		case depth > 0 && random.IntN(6) == 0:
			pattern.WriteString(oneOf(random, "( ( (?: (?i: (?s: (?m:") + randomPattern(random, depth-1) + ")")
		default:
			pattern.WriteString(oneOf(random, atoms))
		}
		pattern.WriteString(oneOf(random, "       * * + + ? *? +? ?? {2} {1,3}"))
	}
	return pattern.String()
}

func randomText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(12) {
		text.WriteString(oneOf(random, "a a a b b ab aba A AbA k \u212a é É / 7 \n"))
	}
	if random.IntN(20) == 0 {
		text.WriteString("\xa9a")
	}
	return text.String()
}

func TestMatchesAreThoseOfTheStandardPackage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 6000 {
		pattern := oneOf(random, "   (?i) (?s)") + randomPattern(random, 2)
		want, wantErr := regexp.Compile(pattern)
		got, err := Compile(pattern)
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("%s: got the error %v, want %v", pattern, err, wantErr)
		}
		if err != nil {
			continue
		}
		if i%3 == 0 {
			want.Longest()
			got.Longest()
		}
		for range 20 {
			text := randomText(random)
			all := want.FindAllStringSubmatchIndex(text, -1)
			if got.Matches(text) != (all != nil) || !slices.EqualFunc(got.All(text, -1), all, slices.Equal) ||
				!slices.Equal(got.First(text), want.FindStringSubmatchIndex(text)) {
				t.Fatalf("%s (longest: %v) in %q: got %v, want %v", pattern, i%3 == 0, text, got.All(text, -1), all)
			}
		}
	}
}

func TestOnlyHardSearchesAreGivenUp(t *testing.T) {
	const url = "https://shop.example.com/blog/garden-lamp/1207?page=3"
	for _, test := range []struct {
		pattern, text  string
		matches, given bool
	}{
		{`^.*/(garden|kitchen)-[a-z]+/[0-9]*7`, url, true, false},
		{`.*(\w+)@`, url, false, false},
		{`(a+)+b`, strings.Repeat("a", 60), false, true},
		{`^(ab|c)*$`, strings.Repeat("ab", 5000) + "d", false, false},
		{`^(ab|a)*b$`, strings.Repeat("ab", 5000), true, true},
	} {
		r, err := Compile(test.pattern)
		if err != nil {
			t.Fatal(err)
		}
		if got := r.Matches(test.text); got != test.matches || r.search.gaveUp() != test.given {
			t.Errorf("%s: matches is %v, and given up is %v", test.pattern, got, r.search.gaveUp())
		}
	}
}
