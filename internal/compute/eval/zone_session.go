package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// sessionZoneKernels returns the kernels that stand in for others when the time zone is not UTC.
func sessionZoneKernels() map[operators.Func]kernel {
	return map[operators.Func]kernel{
		operators.AddInZone:      inZone(addInZone),
		operators.SeriesInZone:   inZone(seriesInZone),
		operators.ToCharInZone:   inZone(formatInZone(formatTime)),
		operators.StrftimeInZone: inZone(formatInZone(strftime)),
		operators.ParseInZone:    inZone(parseTimeIn),
		operators.OffsetInZone:   inZone(offsetInZone),
		operators.ReadInZone:     inZone(readInZone),
		operators.TryReadInZone:  inZone(readInZone),
		operators.ShowInZone:     inZone(showInZone),
		operators.ShowISOInZone:  inZone(showInZone),
	}
}

// inZone plans a function whose last argument is a constant that names a zone.
func inZone(plan func(*operators.Call, scalar.Zone) kernel) kernel {
	return planned(func(call *operators.Call) kernel {
		name, _ := literalOf[string](call.Args[len(call.Args)-1])
		zone, err := scalar.LoadZone(name)
		if err != nil {
			return func(*frame) error { return err }
		}
		return plan(call, zone.Clocks())
	})
}

func addInZone(call *operators.Call, zone scalar.Zone) kernel {
	if call.Result.HasNanos() {
		return binary(keepingNanos(zone.AddInterval))
	}
	return binary(zone.AddInterval)
}

func seriesInZone(_ *operators.Call, zone scalar.Zone) kernel {
	return appends(timestampSeries(zone.AddInterval))
}

func offsetInZone(_ *operators.Call, zone scalar.Zone) kernel {
	return failingAtInfinity(errNull, total(func(instant int64) int64 {
		return zone.OffsetAt(instant) / scalar.MicrosPerSecond
	}))
}

func readInZone(call *operators.Call, zone scalar.Zone) kernel {
	return unary(func(text string) (instant int64, err error) {
		if call.Result.HasNanos() {
			instant, err = scalar.ReadNanos(zone.CastTimestamp, text, true)
		} else {
			instant, err = zone.CastTimestamp(text, true)
		}
		if err != nil && call.Func == operators.TryReadInZone {
			return 0, errNull
		}
		return instant, err
	})
}

func showInZone(call *operators.Call, zone scalar.Zone) kernel {
	iso := call.Func == operators.ShowISOInZone
	return appends(func(out *vector.Vector, r row) error {
		v, i := r.at(0)
		AppendInZone(out, v, i, zone, iso)
		return nil
	})
}

// AppendInZone appends value i of src to dst, whose type has TEXT wherever that of src has an instant.
func AppendInZone(dst, src *vector.Vector, i int, zone scalar.Zone, iso bool) {
	switch {
	case src.IsNull(i):
		dst.AppendNull()
	case src.Type.HasZone():
		instant, nanos := src.Ints[i], int64(0)
		if src.Type.HasNanos() {
			instant, nanos = scalar.SplitNanos(instant)
		}
		dst.Data = zone.AppendInstant(dst.Data, instant, nanos, iso)
		dst.EndValue()
	case src.Layout == vector.Lists:
		for j := src.Offsets[i]; j < src.Offsets[i+1]; j++ {
			AppendInZone(dst.Children[0], src.Children[0], int(j), zone, iso)
		}
		dst.EndValue()
	case src.Layout == vector.Structs:
		for j, member := range src.Children {
			AppendInZone(dst.Children[j], member, i, zone, iso)
		}
		dst.Advance(1)
	default:
		dst.AppendRange(src, i, i+1)
	}
}

// A clockView is how a format shows instants. The zero value shows them in UTC.
type clockView struct{ zone *scalar.Zone }

func formatInZone(plan func(*operators.Call, clockView) kernel) func(*operators.Call, scalar.Zone) kernel {
	return func(call *operators.Call, zone scalar.Zone) kernel { return plan(call, clockView{&zone}) }
}

func formatInUTC(plan func(*operators.Call, clockView) kernel) kernel {
	return planned(func(call *operators.Call) kernel { return plan(call, clockView{}) })
}

var zoneFields = []string{"TZ", "tz", "%Z", "OF", "of", "%z", "TZH", "tzh", "TZM", "tzm"}

// localized returns the time to format in place of an instant, and the template with the zone's fields filled in.
func (c clockView) localized(instant int64, items template) (int64, template) {
	if c.zone == nil {
		return instant, items
	}
	offset := c.zone.OffsetAt(instant)
	showsZone := func(item templateItem) bool { return item.timeField != nil && slices.Contains(zoneFields, item.text) }
	if !slices.ContainsFunc(items, showsZone) {
		return instant + offset, items
	}
	items = slices.Clone(items)
	for i, item := range items {
		if showsZone(item) {
			items[i] = templateItem{text: c.zoneField(item.text, instant, offset)}
		}
	}
	return instant + offset, items
}

func (c clockView) zoneField(field string, instant, offset int64) string {
	switch field {
	case "TZ", "%Z":
		return c.zone.AbbreviationAt(instant)
	case "tz":
		return strings.ToLower(c.zone.AbbreviationAt(instant))
	case "TZH", "tzh":
		return string(scalar.AppendOffset(nil, offset, false)[:len("+00")])
	case "TZM", "tzm":
		return fmt.Sprintf("%02d", max(offset, -offset)/scalar.MicrosPerMinute%60)
	default:
		return string(scalar.AppendOffset(nil, offset-offset%scalar.MicrosPerMinute, false))
	}
}
