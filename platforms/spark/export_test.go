package spark

import (
	"context"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// CountViews returns how many views the session of a platform's next job has before that job makes any.
func CountViews(ctx context.Context, p platforms.Platform) (count int, err error) {
	s, err := p.Begin(ctx, platforms.Job{})
	if err != nil {
		return 0, err
	}
	defer s.Close(ctx)
	err = s.(*session).read(ctx, query("SHOW VIEWS"), nil, func(batch *vector.Batch) error {
		count += batch.Len
		return nil
	})
	return count, err
}

// FetchInPages returns the BIGINT column n of a query, fetched in pages of so many bytes.
func FetchInPages(ctx context.Context, p platforms.Platform, sql string, bytes int64) (got []int64, err error) {
	s, err := p.Begin(ctx, platforms.Job{})
	if err != nil {
		return nil, err
	}
	defer s.Close(ctx)
	columns := []operators.Column{operators.NewColumn("n", operators.BigInt)}
	err = s.(*session).fetchPages(ctx, query(sql), columns, bytes, func(batch *vector.Batch) error {
		got = append(got, batch.Columns[0].Ints[:batch.Len]...)
		return nil
	})
	return got, err
}

// UsesTLS reports whether the connection for a URL is encrypted.
func UsesTLS(url string) bool {
	address, _, _, _ := parseURL(url)
	return address.TLS != nil
}
