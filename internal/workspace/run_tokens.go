package workspace

import (
	"context"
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
	past := m.tracing.shared.spoken.before(m.lifetime, run.Probe, run.Step.Step)
	described := &api.RunTokens{Past: tokens.Past}
	for row, own := range textsOf(tokens) {
		texts := slices.Concat(past[row], own)
		padding := make([]bool, len(texts))
		if row < len(tokens.Mask) {
			// A mask may cover the cache or not. Either way it ends with the step's last token.
			mask := tokens.Mask[row]
			for back := 1; back <= min(len(mask), len(padding)); back++ {
				padding[len(padding)-back] = mask[len(mask)-back] == 0
			}
		}
		described.Texts, described.Padding = append(described.Texts, texts), append(described.Padding, padding)
	}
	return described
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

// before is the texts of the tokens in a step's KV cache, which the steps before it were given.
func (s *spokenTokens) before(ctx context.Context, probe trace.RuntimeProbe, step *tmrun.Step) [][]string {
	texts := make([][]string, len(step.Tokens.IDs))
	for row := range texts {
		texts[row] = slices.Repeat([]string{unknownToken}, int(step.Tokens.Past))
	}
	steps := probe.Steps()
	place, _ := slices.BinarySearch(steps, step.Number)
	end := step.Tokens.Past
	for _, number := range slices.Backward(steps[max(0, place-mostRecalled):place]) {
		if end == 0 {
			break
		}
		earlier := s.of(ctx, probe, number)
		if earlier == nil || len(earlier.IDs) != len(texts) || earlier.Past >= end {
			break
		}
		for row, own := range textsOf(earlier) {
			copy(texts[row][earlier.Past:end], own)
		}
		end = earlier.Past
	}
	return texts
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
