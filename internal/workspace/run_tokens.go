package workspace

import (
	"context"
	"math"
	"slices"
	"strconv"
	"sync"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/trace"
)

// unknownToken stands for one in the KV cache that no step of the run was given.
const unknownToken = "…"

// runTokens is nil for a step that has none.
func (m *Model) runTokens() *api.RunTokens {
	run := m.Run()
	tokens := run.Step.Tokens
	if tokens == nil || len(tokens.IDs) == 0 {
		return nil
	}
	described := &api.RunTokens{Past: tokens.Past}
	for _, ids := range tokens.IDs {
		length := int(tokens.Past) + len(ids)
		described.Texts = append(described.Texts, slices.Repeat([]string{unknownToken}, length))
		described.Padding = append(described.Padding, make([]bool, length))
	}
	m.tracing.shared.spoken.fillCache(m.lifetime, described, run.Probe, run.Step.Number)
	fillTokens(described, tokens, math.MaxInt)
	return described
}

// fillTokens writes one step's tokens in their places, as far as those lie before end.
func fillTokens(all *api.RunTokens, tokens *tmrun.Tokens, end int) {
	for row, texts := range textsOf(tokens) {
		rowEnd := min(end, len(all.Texts[row]))
		copy(all.Texts[row][tokens.Past:rowEnd], texts)
		if row >= len(tokens.Mask) {
			continue
		}
		// A mask may cover the cache or not. Either way it ends with the step's last token.
		first := int(tokens.Past) + len(texts) - len(tokens.Mask[row])
		for i, attended := range tokens.Mask[row] {
			if place := first + i; place >= 0 && place < rowEnd {
				all.Padding[row][place] = attended == 0
			}
		}
	}
}

// textsOf writes a token that has no text as its id.
func textsOf(tokens *tmrun.Tokens) [][]string {
	if len(tokens.Texts) > 0 {
		return tokens.Texts
	}
	texts := make([][]string, len(tokens.IDs))
	for row, ids := range tokens.IDs {
		for _, id := range ids {
			texts[row] = append(texts[row], "#"+strconv.FormatInt(id, 10))
		}
	}
	return texts
}

// mostRecalled bounds the earlier steps that one step's tokens are looked for in, and those that are remembered.
const mostRecalled = 4096

// spokenTokens remembers the tokens of earlier steps, so that each is read once however often the user steps.
type spokenTokens struct {
	mu     sync.Mutex
	byStep map[int64]*tmrun.Tokens
}

// fillCache writes the tokens of a step's KV cache, which the steps before it were given.
func (s *spokenTokens) fillCache(ctx context.Context, all *api.RunTokens, probe trace.RuntimeProbe, step int64) {
	steps := probe.Steps()
	place, _ := slices.BinarySearch(steps, step)
	end := all.Past
	for _, number := range slices.Backward(steps[max(0, place-mostRecalled):place]) {
		if end == 0 {
			return
		}
		earlier := s.of(ctx, probe, number)
		if earlier == nil || len(earlier.IDs) != len(all.Texts) || earlier.Past >= end {
			return
		}
		fillTokens(all, earlier, int(end))
		end = earlier.Past
	}
}

// of is nil for a step that has no tokens, or cannot be read.
func (s *spokenTokens) of(ctx context.Context, probe trace.RuntimeProbe, number int64) *tmrun.Tokens {
	s.mu.Lock()
	defer s.mu.Unlock()
	if tokens, known := s.byStep[number]; known {
		return tokens
	}
	tokens, err := probe.Tokens(ctx, number)
	if err != nil {
		return nil
	}
	if s.byStep == nil || len(s.byStep) > 2*mostRecalled {
		s.byStep = map[int64]*tmrun.Tokens{}
	}
	s.byStep[number] = tokens
	return tokens
}
