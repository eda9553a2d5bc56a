package plan

import (
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
)

// onlyNumbers reports whether a window is just row_number() OVER (), for which no row has to be held.
func onlyNumbers(n *operators.Window) bool {
	return len(n.Partition)+len(n.Order) == 0 && len(n.Calls) == 1 && n.Calls[0].Func == operators.RowNumber
}

func (c *compiler) numbered(n *operators.Window) (stream, error) {
	input, err := c.compile(n.Input)
	if err != nil {
		return stream{}, err
	}
	kept := c.needed[n].Among(input.columns)
	return stream{columns: append(slices.Clip(kept), n.Calls[0].Column), flow: flow.Number(c.pick(input, kept))}, nil
}
