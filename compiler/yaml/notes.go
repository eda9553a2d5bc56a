package yaml

import (
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// pin returns the platform that the step names, as it was registered.
func (c *chain) pin() string {
	if c.step.Platform.Node == nil {
		return ""
	}
	name := compiler.Identifier{Name: c.step.Platform.Text}
	return lo.FirstOrEmpty(compiler.Find(name, c.env.Platforms(), func(name string) string { return name }))
}

func (c *chain) checkPin() error {
	written := c.step.Platform
	if written.Node == nil || c.test != nil || c.pin() != "" ||
		slices.ContainsFunc(c.failedPlatforms, compiler.Identifier{Name: written.Text}.Matches) {
		return nil
	}
	return written.Errorf("unknown platform %q%s", written.Text, suggest.Hint(written.Text, c.env.Platforms()))
}

// notes returns what the step says about its nodes.
func (c *chain) notes() operators.Meta {
	s := c.step
	return operators.Meta{Label: s.Name.or(""), Pin: c.pin(), Rows: s.Rows, Place: s.key.Position().String()}
}
