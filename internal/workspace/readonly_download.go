package workspace

import (
	"context"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/tql"
)

type allowanceKey struct{}

// AsOneRequest gives the work under a context one allowance of downloads, so that it cannot bring a large model onto a
// read-only server in many small pieces.
func AsOneRequest(ctx context.Context) context.Context {
	return context.WithValue(ctx, allowanceKey{}, new(atomic.Int64))
}

// spendOnDownload stands before every download of values.
func (m *Model) spendOnDownload(ctx context.Context, bytes int64) error {
	if spent, isRequest := ctx.Value(allowanceKey{}).(*atomic.Int64); isRequest {
		bytes = spent.Add(bytes)
	}
	return m.checkDownload(bytes)
}

// refusingLargeDownloads spares the user the question of a cost that would then be refused.
func (m *Model) refusingLargeDownloads(allow func(tql.Cost) error) func(tql.Cost) error {
	if !m.workspace.IsReadOnly() {
		return allow
	}
	return func(cost tql.Cost) error {
		if err := m.checkDownload(cost.Download); err != nil {
			return err
		}
		return allow(cost)
	}
}

// checkDownload refuses more than a visitor of a read-only workspace may bring at once.
func (m *Model) checkDownload(bytes int64) error {
	limit := m.workspace.fetchLimit()
	if !m.workspace.IsReadOnly() || bytes <= limit {
		return nil
	}
	const cause = "this needs a download of %s or more, and a read-only server fetches at most %s at a time"
	return fault.New(m.Label, cause, humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(limit))).
		WithCure("choose fewer tensors, or have the model copied to the server").Wrapping(ErrReadOnly)
}
