package join

import (
	"sync"
	"sync/atomic"

	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// A column of text is encoded once it has been copied out this many times over, unless it takes more bytes than this.
const (
	copiesBeforeEncoding = 2
	mostEncodedBytes     = 64 << 20
)

// texts turns a build side's columns of text into dictionaries, when their rows are repeated enough to pay for that. The
// join then copies codes, and what follows it can work once for each distinct text.
type texts struct {
	columns []textColumn
	mu      sync.Mutex // guards account
	account store.Account
}

type textColumn struct {
	copied   atomic.Int64 // rows so far
	encoding atomic.Pointer[encoding]
}

type encoding struct {
	dict  *vector.Vector
	codes []int32 // of each row; -1 for NULL
	nulls bool
}

// gather is [store.Table.Gather] for the build side.
func (j *Join) gather(dst *vector.Vector, column int, rows []int32) error {
	e := j.encodingOf(column, len(rows))
	if e == nil {
		return j.table.Gather(dst, column, rows)
	}
	dst.Reset()
	dst.Layout, dst.Dict, dst.Len = vector.Dictionary, e.dict, len(rows)
	dst.Codes = store.Sized(dst.Codes, len(rows))
	codes := dst.Codes
	for i, row := range rows {
		codes[i] = e.codes[row]
	}
	for i := 0; e.nulls && i < len(codes); i++ {
		if codes[i] < 0 {
			codes[i] = 0
			dst.SetNull(i)
		}
	}
	return nil
}

// encodingOf counts some more rows as copied, and returns the column's encoding or nil. The worker that passes the
// threshold makes it, while the others go on copying.
func (j *Join) encodingOf(column, rows int) *encoding {
	if vector.LayoutOf(j.table.Types[column]) != vector.Strings {
		return nil
	}
	c := &j.texts.columns[column]
	if e := c.encoding.Load(); e != nil {
		return e
	}
	threshold, copied := copiesBeforeEncoding*int64(j.table.Len()), c.copied.Add(int64(rows))
	if copied < threshold || copied-int64(rows) >= threshold {
		return nil
	}
	bytes := j.table.Column(column).Filled + 4*int64(j.table.Len())
	if bytes > mostEncodedBytes || j.Env.Crowded(2*bytes) {
		return nil
	}
	e := encode(j.table, column)
	j.texts.mu.Lock()
	defer j.texts.mu.Unlock()
	if j.texts.account.Add(e.dict.Size()+4*int64(len(e.codes))) == nil {
		c.encoding.Store(e)
	}
	return c.encoding.Load()
}

// encode stops looking for repeats where they are rare. A dictionary may have them.
func encode(t *store.Table, column int) *encoding {
	const alwaysKnown = 1 << 13 // texts
	e := &encoding{dict: vector.New(t.Types[column]), codes: make([]int32, 0, t.Len())}
	known := map[string]int32{}
	for _, segment := range t.Segments() {
		v := segment.Columns[column]
		seeksRepeats := len(known) < alwaysKnown || 2*e.dict.Len < len(e.codes)
		for i := range segment.Len {
			code, repeats := int32(-1), v.IsNull(i)
			if seeksRepeats && !repeats {
				code, repeats = known[v.Text(i)]
			}
			if !repeats {
				code = int32(e.dict.Len)
				e.dict.AppendBytes(v.Bytes(i))
			}
			if seeksRepeats && !repeats {
				known[v.Text(i)] = code
			}
			e.codes, e.nulls = append(e.codes, code), e.nulls || code < 0
		}
	}
	if e.dict.Len == 0 {
		e.dict.AppendText("") // for the codes of NULLs
	}
	return e
}
