package sql

import (
	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// frame binds the ROWS, RANGE or GROUPS clause of a window.
func (s *scope) frame(spec *windowSpec, written *syntax.Frame) {
	frame := operators.Frame{
		Unit:    written.Unit,
		Start:   s.bound(spec, written.Unit, written.Start),
		End:     s.bound(spec, written.Unit, written.End),
		Exclude: written.Exclude,
	}
	switch start, end := frame.Start.Kind, frame.End.Kind; {
	case start > end, start == operators.UnboundedFollowing, end == operators.UnboundedPreceding:
		s.errorf(written.At, "this frame ends before it starts")
	case frame.Unit == operators.GroupsFrame && len(spec.order) == 0:
		s.errorf(written.At, "a GROUPS frame needs an ORDER BY")
	case frame.Unit == operators.RangeFrame && s.err == nil:
		s.alignOffsets(written.At, spec, &frame)
	}
	spec.frame = &frame
}

func (s *scope) bound(spec *windowSpec, unit operators.FrameUnit, written syntax.Bound) operators.FrameBound {
	if written.Offset == nil || s.err != nil {
		return operators.FrameBound{Kind: written.Kind}
	}
	offsetType := operators.BigInt
	if unit == operators.RangeFrame {
		offsetType = s.rangeOffsetType(spec, written.Offset)
	}
	offset := s.constant(written.Offset, "a frame's offset", offsetType)
	if offset.Value == nil || isNegative(offset) {
		s.errorf(written.Offset.Start(), "a frame's offset cannot be NULL or negative")
	}
	return operators.FrameBound{Kind: written.Kind, Offset: offset}
}

func isNegative(offset *operators.Literal) bool {
	if span, ok := offset.Value.(operators.Span); ok {
		return span.Months < 0 || span.Days < 0 || span.Micros < 0
	}
	number := operators.FormatValue(offset.Of, offset.Value)
	return number[0] == '-' || number == "NaN"
}

func (s *scope) rangeOffsetType(spec *windowSpec, offset *syntax.Expr) operators.Type {
	if len(spec.order) != 1 {
		s.errorf(offset.At, "a RANGE frame with an offset needs exactly one key in its ORDER BY")
		return operators.BigInt
	}
	switch key := spec.order[0].expr.Type(); {
	case key.IsTime(), key.Kind == operators.KindTime, key.Kind == operators.KindInterval:
		return operators.Interval
	case key.IsNumeric():
		common, ok := operators.CommonType(key, s.in("a frame's offset", 0).expr(offset).Type())
		if !ok {
			return key
		}
		return common
	default:
		s.errorf(offset.At, "a RANGE frame with an offset cannot be ordered by %s", key)
		return operators.BigInt
	}
}

// alignOffsets makes a RANGE frame's numeric offsets and its key alike.
func (s *scope) alignOffsets(at int, spec *windowSpec, frame *operators.Frame) {
	bounds := lo.Filter([]*operators.FrameBound{&frame.Start, &frame.End}, func(b *operators.FrameBound, _ int) bool {
		return b.Offset != nil && b.Offset.Of.IsNumeric()
	})
	if len(bounds) == 0 {
		return
	}
	common, _ := operators.CommonType(bounds[0].Offset.Of, bounds[len(bounds)-1].Offset.Of)
	for _, bound := range bounds {
		if offset, ok := fold(s.coerce(at, bound.Offset, common, "a frame's offset")); ok {
			bound.Offset = offset
		} else {
			s.errorf(at, "the offsets of this frame have no common type")
		}
	}
	if key := spec.order[0]; !key.expr.Type().Alike(common) {
		key.expr = s.coerce(at, key.expr, common, "a frame's key")
		spec.order = []sortKey{key}
	}
}
