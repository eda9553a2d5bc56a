package sql

import (
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/suggest"
)

// A signature names the parameters of a function, so that a call can write name => value.
type signature struct {
	names    []string
	fallback string // the number that an argument is when it is left out; empty if none may be
}

var signatures = map[string]signature{
	"make_date":      {names: strings.Fields("year month day")},
	"make_time":      {names: strings.Fields("hour min sec")},
	"make_timestamp": {names: strings.Fields("year month mday hour min sec")},
	"make_interval":  {names: strings.Fields("years months weeks days hours mins secs"), fallback: "0"},
}

func isNamed(arg *syntax.Expr) bool { return arg.Kind == syntax.NamedArgument }

// positional returns a call's arguments in the order of the function's parameters.
func (s *scope) positional(c *call) []*syntax.Expr { return s.inOrderOf(signatures[c.name], c) }

func (s *scope) inOrderOf(signature signature, c *call) []*syntax.Expr {
	first := slices.IndexFunc(c.args, isNamed)
	switch {
	case first >= 0 && c.args[first].Text == syntax.Variadic:
		s.unsupported(c.args[first].At, "VARIADIC in this call of "+c.written)
		return nil
	case first >= 0 && signature.names == nil:
		s.errorf(c.args[first].At, "%s takes no arguments by name", c.written)
		return nil
	case first < 0 && signature.fallback == "":
		return c.args
	case first < 0:
		first = len(c.args)
	}
	args := make([]*syntax.Expr, max(len(signature.names), first))
	copy(args, c.args[:first])
	for _, arg := range c.args[first:] {
		switch i := slices.Index(signature.names, arg.Text); {
		case !isNamed(arg):
			s.errorf(arg.Start(), "an argument without a name cannot follow one with a name")
		case i < 0:
			s.errorf(arg.At, "%s has no parameter %q%s", c.written, arg.Text, suggest.Hint(arg.Text, signature.names))
		case args[i] != nil:
			s.errorf(arg.At, "the parameter %q is given twice", arg.Text)
		default:
			args[i] = arg.Args[0]
		}
	}
	for i := range args {
		if args[i] != nil {
			continue
		}
		if signature.fallback == "" {
			s.errorf(c.at, "%s needs a value for its parameter %q", c.written, signature.names[i])
		}
		args[i] = &syntax.Expr{Kind: syntax.Number, At: c.at, Text: signature.fallback}
	}
	return args
}
