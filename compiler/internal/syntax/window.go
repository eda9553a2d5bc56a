package syntax

import "github.com/wayang/wayang/operators"

var frameUnits = map[string]operators.FrameUnit{
	"range": operators.RangeFrame, "rows": operators.RowsFrame, "groups": operators.GroupsFrame,
}

// namedWindow reads:
//
//	label AS window
func (p *parser) namedWindow() NamedWindow {
	name := p.label()
	p.expect("as")
	return NamedWindow{Name: name, Definition: p.window()}
}

// over reads:
//
//	name | window
func (p *parser) over() *Window {
	if !p.atName() {
		return p.window()
	}
	name := p.simpleName()
	return &Window{At: name.At, Base: name, Bare: true}
}

// window reads:
//
//	( [name] [PARTITION BY expr,…] [ORDER BY sortKey,…] [frame] )
func (p *parser) window() *Window {
	w := &Window{At: p.place()}
	p.open("(")
	if p.atName() && !p.at("partition", "by") && !p.atFrame() {
		w.Base = p.simpleName()
	}
	if p.accept("partition", "by") {
		w.Partition = commaList(p, p.expr)
	}
	w.Order = p.orderBy()
	if p.atFrame() {
		w.Frame = p.frame()
	}
	p.close(")")
	return w
}

func (p *parser) atFrame() bool {
	_, found := frameUnits[p.peek().key]
	return found
}

// frame reads:
//
//	(RANGE | ROWS | GROUPS) (bound | BETWEEN bound AND bound) [EXCLUDE (CURRENT ROW | GROUP | TIES | NO OTHERS)]
func (p *parser) frame() *Frame {
	unit := p.take()
	f := &Frame{At: unit.Start, Unit: frameUnits[unit.key], End: Bound{Kind: operators.CurrentRow}}
	hasEnd := p.accept("between")
	f.Start = p.bound()
	if hasEnd {
		p.expect("and")
		f.End = p.bound()
	}
	switch {
	case p.accept("exclude", "current", "row"):
		f.Exclude = operators.ExcludeCurrentRow
	case p.accept("exclude", "group"):
		f.Exclude = operators.ExcludeGroup
	case p.accept("exclude", "ties"):
		f.Exclude = operators.ExcludeTies
	default:
		p.accept("exclude", "no", "others")
	}
	return f
}

// bound reads:
//
//	CURRENT ROW | (UNBOUNDED | expr) (PRECEDING | FOLLOWING)
func (p *parser) bound() Bound {
	switch {
	case p.accept("current", "row"):
		return Bound{Kind: operators.CurrentRow}
	case p.accept("unbounded", "preceding"):
		return Bound{Kind: operators.UnboundedPreceding}
	case p.accept("unbounded", "following"):
		return Bound{Kind: operators.UnboundedFollowing}
	}
	offset := p.expr()
	if p.accept("following") {
		return Bound{Kind: operators.Following, Offset: offset}
	}
	p.expect("preceding")
	return Bound{Kind: operators.Preceding, Offset: offset}
}
