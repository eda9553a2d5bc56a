package plan

import (
	"slices"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
)

// withDecimalKeys returns an aggregate that groups by integers where n groups by the text of NUMERICs that have one
// scale, and the node below the two. It returns nil if n has no such key.
//
//	                                       Project k = d::NUMERIC
//	Aggregate by k                   →       Aggregate by d
//	  Project k = floor(price / 10)            Project d = floor(price / 10)::DECIMAL(12,0)
func (c *compiler) withDecimalKeys(n *operators.Aggregate) (root, below operators.Node) {
	project, ok := n.Input.(*operators.Project)
	if !ok || c.readers[project] > 1 {
		return nil, nil
	}
	input := &operators.Project{Meta: project.Meta, Input: project.Input, Items: slices.Clone(project.Items)}
	groups := &operators.Aggregate{Meta: n.Meta, Input: input, Keys: slices.Clone(n.Keys), Calls: n.Calls}
	result := &operators.Project{Meta: n.Meta, Input: groups, Items: operators.PassThrough(n.Columns())}
	for _, item := range project.Items {
		at := operators.IndexOf(n.Keys, item.Column.ID)
		if at < 0 || operators.Volatile(item.Expr) {
			continue
		}
		decimal, ok := eval.AsDecimal(item.Expr)
		if !ok {
			continue
		}
		key := operators.NewItem(item.Column.Name, decimal)
		input.Items, groups.Keys[at] = append(input.Items, key), key.Column
		result.Items[at].Expr = &operators.Cast{Arg: key.Column.Ref(), To: item.Column.Type}
	}
	if len(input.Items) == len(project.Items) {
		return nil, nil
	}
	return result, project.Input
}
