package xlsx

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
)

// readMerges returns the merged areas of a sheet, from the top down. They are listed after the rows that they concern,
// so this searches the bytes for them, at a small part of the cost of parsing.
func (s *sheet) readMerges(ctx context.Context, w *workbook) ([]area, error) {
	part, err := w.open(s.part, mostSheetBytes)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	mergeTag := regexp.MustCompile(`^(?:\w+:)?mergeCell\s[^>]*?ref\s*=\s*["']([^"':]+:[^"']+)`)
	var merges []area
	for tags := bufio.NewReaderSize(part, 1<<16); ctx.Err() == nil; {
		tag, err := tags.ReadSlice('<')
		switch {
		case errors.Is(err, io.EOF):
			slices.SortFunc(merges, func(a, b area) int { return cmp.Compare(a.top, b.top) })
			return merges, nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return nil, fmt.Errorf("the part %s is damaged: %w", s.part, err)
		case !bytes.Contains(tag, []byte("mergeCell")):
			continue
		}
		if match := mergeTag.FindSubmatch(tag); match != nil {
			merged, err := parseArea(string(match[1]))
			if err != nil {
				return nil, fmt.Errorf("among the merged cells, %w", err)
			}
			merges = append(merges, merged)
		}
	}
	return nil, context.Cause(ctx)
}

// filler gives the value of a cell that is merged over several rows to each of those rows.
type filler struct {
	ahead []area
	open  []mergedValue
}

type mergedValue struct {
	area
	value value
}

// fill takes the rows of a sheet in order.
func (f *filler) fill(r *row) {
	f.open = slices.DeleteFunc(f.open, func(m mergedValue) bool { return m.bottom < r.number })
	for _, m := range f.open {
		r.set(m.left, m.value)
	}
	for ; len(f.ahead) > 0 && f.ahead[0].top <= r.number; f.ahead = f.ahead[1:] {
		merged := f.ahead[0]
		if merged.top == r.number && merged.bottom > merged.top {
			f.open = append(f.open, mergedValue{merged, r.at(merged.left)})
		}
	}
}
