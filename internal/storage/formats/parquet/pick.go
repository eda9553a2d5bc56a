package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

// pick consumes the page's next n values, and appends to r.out only those at the given ascending positions among
// them. It may change picks.
func (r *valueReader) pick(n int, picks []int32) (err error) {
	switch {
	case n == 0:
		return nil
	case r.stream != nil:
		return r.pickStreamed(r.stream, n, picks)
	case r.encoding == format.Plain:
		r.plain, err = r.pickPlain(r.plain, n, picks)
		return err
	case len(picks) == 0 && r.large == nil:
		return r.runs.skip(n)
	}
	streamed, err := r.readCodes(n)
	if err != nil {
		return err
	}
	if streamed {
		return r.pickStreamed(r.large.stream, n, picks)
	}
	codes := r.codes
	for i, at := range picks {
		codes[i] = codes[at]
	}
	r.codes = codes[:len(picks)]
	return r.appendCodes()
}

func (r *valueReader) pickStreamed(stream *pageStream, n int, picks []int32) error {
	for done := 0; done < n; {
		count, err := stream.ready(r.leaf, n-done)
		if err != nil {
			return err
		}
		within, _ := slices.BinarySearch(picks, int32(done+count))
		for i := range within {
			picks[i] -= int32(done)
		}
		stream.window, err = r.pickPlain(stream.window, count, picks[:within])
		if err != nil {
			return err
		}
		done, picks = done+count, picks[within:]
	}
	return nil
}

// pickPlain copies the picked values together, so that the leaf's one decoder serves for them too. It returns the
// bytes after the n values.
func (r *valueReader) pickPlain(src []byte, n int, picks []int32) ([]byte, error) {
	picked, next := r.picked[:0], 0
	for _, at := range picks {
		start, found := passPlain(src, r.leaf.width, int(at)-next)
		rest, whole := passPlain(start, r.leaf.width, 1)
		if !found || !whole {
			return nil, errShortPage
		}
		picked = append(picked, start[:len(start)-len(rest)]...)
		src, next = rest, int(at)+1
	}
	r.picked = slices.Grow(picked, padding)
	rest, whole := passPlain(src, r.leaf.width, n-next)
	if !whole {
		return nil, errShortPage
	}
	if len(picks) == 0 {
		return rest, nil
	}
	r.spellOut()
	_, err := r.leaf.decode(r.out, r.picked, len(picks))
	return rest, err
}

// passPlain returns the bytes after n values of the given width, or with lengths if that is zero.
func passPlain(src []byte, width, n int) (rest []byte, whole bool) {
	if width == 0 {
		count, end := countByteArrays(src, n)
		return src[end:], count == n
	}
	end := n * width
	return src[min(end, len(src)):], end <= len(src)
}
