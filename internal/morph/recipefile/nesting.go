package recipefile

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

const (
	deepestNesting = 32
	// mostNested counts a recipe as often as it is an input, which can double with each level.
	mostNested = 1000
)

type nestingKey struct{}

// Enter gives the context in which the recipe's inputs are opened. It refuses a recipe that is one of its own inputs.
func (s *Source) Enter(ctx context.Context) (context.Context, error) {
	outer, _ := ctx.Value(nestingKey{}).([]*Source)
	nesting := append(slices.Clone(outer), s)
	if start := slices.IndexFunc(outer, s.hasFileOf); start >= 0 {
		var names []string
		for _, source := range nesting[start:] {
			names = append(names, source.FileName())
		}
		return nil, fault.New(s.Ref, "it is its own input through the cycle %s", strings.Join(names, " → ")).
			WithCure("give one of those recipes another input")
	}
	if len(nesting) > deepestNesting {
		return nil, fault.New(s.Label(), "recipes are nested more than %d deep", deepestNesting).WithCure("write one of the inner morphs first")
	}
	if len(outer) == 0 {
		s.nested = new(atomic.Int64)
	} else if outer[0].nested.Add(1) > mostNested {
		return nil, fault.New(outer[0].Label(), "recipes are inputs within it more than %d times", mostNested).
			WithCure("write one of the inner morphs first")
	}
	return context.WithValue(ctx, nestingKey{}, nesting), nil
}

// FileName is the name alone, or a word for a draft.
func (s *Source) FileName() string {
	if s.File == nil {
		return "unsaved"
	}
	return filepath.Base(s.File.Name())
}

func (s *Source) hasFileOf(other *Source) bool {
	return s.File != nil && other.File != nil && storage.IsSameFile(s.File.Name(), other.File.Name())
}
