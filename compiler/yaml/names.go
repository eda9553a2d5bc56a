package yaml

import (
	"errors"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
)

// In SQL, ${name} is a name or a part of one. The whole name is put in quotes, so no value can become other SQL.

// namesWithParams returns the tokens of SQL that hold a ${name}. It is an error if one stands anywhere but in a name.
func namesWithParams(src compiler.Source) ([]sql.Token, error) {
	references := anyReference().FindAllStringIndex(src.Text, -1)
	if len(references) == 0 {
		return nil, nil
	}
	// With letters in the place of each reference, SQL's own lexer tells where the names are.
	mask := func(reference string) string { return strings.Repeat("_", len(reference)) }
	masked := src
	masked.Text = anyReference().ReplaceAllStringFunc(src.Text, mask)
	tokens, err := sql.Tokens(masked)
	if err != nil {
		return nil, err
	}
	var names []sql.Token
	for _, at := range references {
		for len(tokens) > 0 && tokens[0].End <= at[0] {
			tokens = tokens[1:]
		}
		if len(tokens) == 0 || tokens[0].Start > at[0] || !isName(tokens[0], src.Text) {
			return nil, src.Errorf(at[0], "in SQL, ${...} can only be a name; for a value write :name, without quotes")
		}
		names = append(names, tokens[0])
	}
	return slices.Compact(names), nil
}

func isName(token sql.Token, text string) bool {
	return token.Kind == sql.WordToken || token.Kind == sql.NameToken && text[token.Start] == '"'
}

// withNames returns SQL with each ${name} replaced.
func (c *compilation) withNames(n *tree.Node) (*tree.Node, error) {
	src := n.Source()
	names, err := namesWithParams(src)
	errs := []error{err}
	var edits []tree.Edit
	for _, token := range names {
		name := src.Slice(token.Start, token.End)
		if token.Kind == sql.NameToken {
			name = src.Slice(token.Start+1, token.End-1)
			name.Text = strings.ReplaceAll(name.Text, `""`, `"`)
		}
		expanded, err := c.expand(name)
		errs = append(errs, err)
		edits = append(edits, tree.Edit{Start: token.Start, End: token.End, Text: quoteName(expanded)})
	}
	return n.Edited(edits), errors.Join(errs...)
}

// withText returns text, such as a column's name, with each ${name} of a param replaced if the text is in a template.
// Whatever else looks like a reference stays: a path is expanded later from its original, with its own errors.
func (c *compilation) withText(n *tree.Node) *tree.Node {
	if len(c.uses) == 0 {
		return n
	}
	var edits []tree.Edit
	for _, at := range reference().FindAllStringIndex(n.Text, -1) {
		name := strings.TrimSuffix(n.Text[at[0]+len("${"):at[1]], "}")
		if value := c.arguments[name]; value != nil && value.text != "" {
			edits = append(edits, tree.Edit{Start: at[0], End: at[1], Text: value.text})
		}
	}
	return n.Edited(edits)
}

// withParams returns the steps with the params' values in their names. It decodes those that have a ${name} again.
func (c *compilation) withParams(written steps) steps {
	resolved := slices.Clone(written)
	for i := range resolved {
		s := &resolved[i]
		if s.action == nil || !hasReference(s.value) {
			continue
		}
		d := &decoder{params: c}
		s.decodeAction(d)
		c.report(errors.Join(d.errs...))
		if d.faults > 0 {
			s.action = nil
		}
	}
	return resolved
}

func hasReference(n *tree.Node) bool {
	inPair := func(pair tree.Pair) bool { return hasReference(pair.Key) || hasReference(pair.Value) }
	return strings.Contains(n.Text, "${") || slices.ContainsFunc(n.Items, hasReference) ||
		slices.ContainsFunc(n.Pairs, inPair)
}
