package lake

import (
	"context"

	"github.com/wayang/wayang/platforms"
)

// Catalog is implemented by a platform that only knows tables by their names, and leaves all work to the others.
type Catalog interface {
	// Tables lists the tables that the user may see.
	Tables(ctx context.Context) ([]platforms.TableName, error)
	// Has reports whether there certainly is a table of exactly that name, at less cost than Tables.
	Has(ctx context.Context, name platforms.TableName) bool
	// Open returns a table for one job. The table need not exist yet. Open makes no request.
	Open(name platforms.TableName, resolve Resolver) Table
}
