package remote

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"tensormorph/internal/storage"
)

// lease is the fetches whose bytes are wanted only for a while.
type lease struct {
	mu   sync.Mutex
	ends []func()
}

type leaseKey struct{}

// Lease returns a context under which Fetch brings bytes in parallel ranges, and keeps them only until end is called.
// What the caches had before stays, and so does what anyone else has fetched meanwhile.
func Lease(ctx context.Context) (leased context.Context, end func()) {
	l := new(lease)
	return context.WithValue(ctx, leaseKey{}, l), l.end
}

func leaseOf(ctx context.Context) *lease {
	l, _ := ctx.Value(leaseKey{}).(*lease)
	return l
}

func (l *lease) add(end func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ends = append(l.ends, end)
}

func (l *lease) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, end := range l.ends {
		end()
	}
	l.ends = nil
}

func overlap(a, b storage.Span) bool { return a.Offset < b.End() && b.Offset < a.End() }

// hold keeps the leased pieces in span from being deleted. Tied weights and views put one piece under several holds.
func (c *content) hold(span storage.Span) *storage.Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holds = append(c.holds, &span)
	return &span
}

// letGo ends a hold, and deletes the leased pieces that no other one covers.
func (c *content) letGo(held *storage.Span) {
	c.update(func() {
		c.holds = slices.DeleteFunc(c.holds, func(other *storage.Span) bool { return other == held })
		c.pieces = slices.DeleteFunc(c.pieces, func(p piece) bool {
			if !p.leased || slices.ContainsFunc(c.holds, func(other *storage.Span) bool { return overlap(*other, p.Span) }) {
				return false
			}
			c.remove(p)
			return true
		})
	})
}

// settle ends the hold of a lasting fetch, unless that fetch relies on leased pieces, which then stay until close.
func (c *content) settle(held *storage.Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.ContainsFunc(c.pieces, func(p piece) bool { return p.leased && overlap(*held, p.Span) }) {
		c.holds = slices.DeleteFunc(c.holds, func(other *storage.Span) bool { return other == held })
	}
}

// saveLeased writes where no other process looks, so that none comes to count on bytes that are about to go.
func (c *content) saveLeased(offset int64, data []byte) error {
	saved, err := c.saveInScratch(&c.leased, filepath.Dir(c.folder), offset, data)
	if err != nil {
		return CannotWrite(filepath.Dir(c.folder), "TMORPH_CACHE", err)
	}
	saved.leased = true
	c.add(saved)
	return nil
}
