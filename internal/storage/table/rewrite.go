package table

import (
	"context"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// mergedFileBytes is the size up to which an upsert merges the files that it rewrites. Larger files would make the
// next upsert rewrite more.
const mergedFileBytes = 128 << 20

// rewrite replaces the files of a task by files without their deleted rows. Where the types allow it, the last of
// those stays open as the partition's file, and takes the new rows too.
func (w *writer) rewrite(ctx context.Context, t task) error {
	if len(t.rewritten) == 0 {
		return nil
	}
	r := &rewriter{writer: w}
	for _, field := range pick(w.schema.base.Fields, w.schema.inBase) {
		r.baseFields = append(r.baseFields, operators.Field{Name: field.Name, Type: field.Type})
	}
	defer r.stop()
	for _, file := range t.rewritten {
		if err := r.copyLiveRows(ctx, file); err != nil {
			return err
		}
	}
	sameTypes := slices.EqualFunc(r.baseFields, w.schema.written, func(a, b operators.Field) bool {
		return a.Type.Equal(b.Type)
	})
	if t.partition != nil && sameTypes {
		t.partition.file, r.file = r.file, nil
	}
	return r.endFile(ctx)
}

// rewriter copies the rows that remain in some files of one partition.
type rewriter struct {
	*writer
	baseFields []operators.Field
	file       RowWriter // nil until a row remains
	merged     int64     // the bytes of the files that went into file
}

func (r *rewriter) copyLiveRows(ctx context.Context, position int) error {
	old := r.schema.base.Files[position]
	if err := r.commit.Remove(ctx, old); err != nil {
		return err
	}
	err := r.schema.base.read(ctx, position, r.schema.inBase, func(batch *vector.Batch) error {
		if err := r.startFile(ctx, old); err != nil {
			return err
		}
		return r.file.Write(ctx, batch)
	})
	r.merged += old.Size
	if err != nil || r.merged < mergedFileBytes {
		return err
	}
	return r.endFile(ctx)
}

func (r *rewriter) startFile(ctx context.Context, beside File) error {
	if r.file != nil {
		return nil
	}
	file, err := r.commit.AddBeside(ctx, beside, r.baseFields)
	if err == nil {
		r.file = file
	}
	return err
}

func (r *rewriter) endFile(ctx context.Context) error {
	file := r.file
	r.file, r.merged = nil, 0
	if file == nil {
		return nil
	}
	return file.Prepare(ctx)
}

func (r *rewriter) stop() {
	if r.file != nil {
		r.file.Stop()
	}
}
