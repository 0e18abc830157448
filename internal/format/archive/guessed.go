package archive

import (
	"context"

	"tensormorph/internal/storage"
)

// guessed is the archive's file as one member sees it before its local header has been read. The first read looks at
// the header, and should the guess of the data's offset prove wrong, every read is moved by the difference.
type guessed struct {
	storage.File
	member *Member
}

func (g guessed) move(ctx context.Context, span storage.Span) (storage.Span, error) {
	actual, err := g.member.locate(ctx)
	span.Offset += actual - g.member.start
	return span, err
}

func (g guessed) ReadAt(ctx context.Context, p []byte, offset int64) error {
	span, err := g.move(ctx, storage.Span{Offset: offset})
	if err != nil {
		return err
	}
	return g.File.ReadAt(ctx, p, span.Offset)
}

func (g guessed) Lend(ctx context.Context, span storage.Span, use func([]byte) error) error {
	span, err := g.move(ctx, span)
	if err != nil {
		return err
	}
	return storage.Borrow(ctx, g.File, span, use)
}

func (g guessed) Missing(span storage.Span) int64 {
	if span.Length == 0 {
		return 0
	}
	if actual := g.member.actual.Load(); actual > 0 {
		span.Offset += actual - g.member.start
		return g.File.Missing(span)
	}
	return g.File.Missing(storage.Span{Offset: g.member.header, Length: localSize}) + g.File.Missing(span)
}

func (g guessed) Fetch(ctx context.Context, span storage.Span) error {
	if span.Length == 0 {
		return nil
	}
	if m := g.member; m.actual.Load() == 0 && span.Offset == m.start {
		// The header comes in the same request as the data.
		if err := g.File.Fetch(ctx, storage.Span{Offset: m.header, Length: span.End() - m.header}); err != nil {
			return err
		}
	}
	span, err := g.move(ctx, span)
	if err != nil {
		return err
	}
	return g.File.Fetch(ctx, span)
}
