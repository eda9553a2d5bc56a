package sqlgen

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// withKeysListed reads ahead in the inputs that hold a join's keys. It returns the stage with the keys of the small
// inputs written as constants, and the readers of the inputs that remain.
func (s *session) withKeysListed(
	ctx context.Context, stage *platforms.Stage, inputs []platforms.Reader,
) (*platforms.Stage, []platforms.Reader, error) {
	tested := s.generator.testedInputs(stage)
	if len(tested) == 0 {
		return stage, inputs, nil
	}
	mostKeys, mostBytes := s.generator.mostKeys()
	readers := map[*operators.Placeholder]platforms.Reader{}
	small := map[*operators.Placeholder][]*vector.Batch{}
	for i, input := range stage.Inputs {
		readers[input] = inputs[i]
		if !slices.Contains(tested, input) {
			continue
		}
		ahead, err := readAhead(ctx, inputs[i], mostKeys, mostBytes)
		if err != nil {
			return nil, nil, err
		}
		readers[input] = ahead
		if ahead.rest == nil {
			small[input] = ahead.batches
		}
	}
	listed := listKeys(stage, small)
	remaining := make([]platforms.Reader, len(listed.Inputs))
	for i, input := range listed.Inputs {
		remaining[i] = readers[input]
	}
	return listed, remaining, nil
}

// aheadReader gives the batches that were read ahead, and then the rest.
type aheadReader struct {
	batches batchReader
	rest    platforms.Reader // nil if there is none
}

// readAhead reads to the end of the rows, unless there are too many or they are too large.
func readAhead(ctx context.Context, rows platforms.Reader, most int, mostBytes int64) (*aheadReader, error) {
	r := &aheadReader{rest: rows}
	for bytes := int64(0); most >= 0 && bytes <= mostBytes; {
		batch, err := rows.Next(ctx)
		if errors.Is(err, io.EOF) {
			r.rest = nil
			break
		} else if err != nil {
			return nil, err
		}
		r.batches, most, bytes = append(r.batches, batch.Clone()), most-batch.Len, bytes+batch.Size()
	}
	return r, nil
}

func (r *aheadReader) Next(ctx context.Context) (*vector.Batch, error) {
	if len(r.batches) == 0 && r.rest != nil {
		return r.rest.Next(ctx)
	}
	return r.batches.Next(ctx)
}

type batchReader []*vector.Batch

func (r *batchReader) Next(context.Context) (*vector.Batch, error) {
	if len(*r) == 0 {
		return nil, io.EOF
	}
	batch := (*r)[0]
	*r = (*r)[1:]
	return batch, nil
}
