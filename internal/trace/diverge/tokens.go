package diverge

import (
	"strconv"

	"tensormorph/internal/format/tmrun"
)

// firstOtherToken goes by ids. It is nil if they agree, or a side has none.
func firstOtherToken(step int64, a, b *tmrun.Tokens) *TokenDifference {
	if a == nil || b == nil || len(a.IDs) == 0 || len(b.IDs) == 0 {
		return nil
	}
	for batch := range max(len(a.IDs), len(b.IDs)) {
		for position := 0; ; position++ {
			idA, textA := tokenAt(a, batch, position)
			idB, textB := tokenAt(b, batch, position)
			if textA == nil && textB == nil {
				break
			}
			if textA == nil || textB == nil || idA != idB {
				return &TokenDifference{StepA: step, Batch: batch, Position: a.Past + int64(position), A: textA, B: textB}
			}
		}
	}
	return nil
}

// tokenAt has no text past the end of the batch or the sequence.
func tokenAt(tokens *tmrun.Tokens, batch, position int) (id int64, text *string) {
	if batch >= len(tokens.IDs) || position >= len(tokens.IDs[batch]) {
		return 0, nil
	}
	id = tokens.IDs[batch][position]
	if len(tokens.Texts) == 0 {
		return id, new(strconv.FormatInt(id, 10))
	}
	return id, &tokens.Texts[batch][position]
}
