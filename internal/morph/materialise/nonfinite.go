package materialise

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// mostNotices keeps a merge that went wrong everywhere from burying its first messages.
const mostNotices = 10

// NonFinite counts the values of one tensor that were written as NaN or Inf although every input is finite there.
type NonFinite struct {
	Name  string
	DType tensor.DType
	// NaN and Inf came out of the operations. Overflow were finite until they were rounded to DType.
	NaN, Inf, Overflow int64
	// First is the coordinates of the first of them.
	First []int64
}

func (n NonFinite) count() int64 { return n.NaN + n.Inf + n.Overflow }

// Notices has a message for each of the first tensors in NonFinite, and one for the rest.
func (r Report) Notices() (notices []error) {
	for i, found := range r.NonFinite {
		if rest := len(r.NonFinite) - i; i == mostNotices && rest > 1 {
			return append(notices, fault.New(r.Folder, "%d more tensors have new NaN or Inf", rest).
				WithCure("run tmorph validate on it to list them"))
		}
		notices = append(notices, found.notice())
	}
	return notices
}

func (n NonFinite) notice() error {
	var causes []string
	cure := "write a type of wider range, or add a clamp node"
	if n.Overflow > 0 {
		causes = append(causes, fmt.Sprintf("%s overflowed %s to Inf", countValues(n.Overflow), n.DType))
	}
	if n.NaN > 0 {
		causes = append(causes, countValues(n.NaN)+" became NaN")
	}
	if n.Inf > 0 {
		causes = append(causes, countValues(n.Inf)+" became Inf")
	}
	if n.NaN+n.Inf > 0 {
		cure = "check the recipe's parameters, or add a replace_nonfinite node"
	}
	place := strings.ReplaceAll(fmt.Sprint(n.First), " ", ", ")
	return fault.New(n.Name, "%s, first at %s", strings.Join(causes, " and "), place).WithCure("%s", cure)
}

func countValues(count int64) string {
	if count == 1 {
		return "1 value"
	}
	return humanize.Comma(count) + " values"
}

// tally gathers a NonFinite from pieces that come in any order.
type tally struct {
	mu     sync.Mutex
	counts NonFinite
	first  int64
}

// add takes a run's values as they are before rounding.
func (t *tally) add(ctx context.Context, of form.Tensor, run tensor.Region, exact []float32) error {
	inherited, err := nonFiniteOrigins(ctx, of, run)
	if err != nil {
		return err
	}
	rounded := slices.Clone(exact)
	if vector.CanEncode(of.WrittenAs) {
		vector.Round(of.WrittenAs, rounded)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, value := range exact {
		switch {
		case stats.IsFinite(float64(rounded[i])):
			continue
		case stats.IsFinite(float64(value)):
			t.counts.Overflow++
		case inherited[i]:
			continue
		case math.IsNaN(float64(value)):
			t.counts.NaN++
		default:
			t.counts.Inf++
		}
		if position := run.Start + int64(i); t.counts.count() == 1 || position < t.first {
			t.first = position
		}
	}
	return nil
}

// nonFiniteOrigins marks the positions of a run at which any input is NaN or Inf.
func nonFiniteOrigins(ctx context.Context, of form.Tensor, run tensor.Region) ([]bool, error) {
	marks := make([]bool, run.Count())
	values, release := tensor.Scratch[float64](run.Count())
	defer release()
	for _, origin := range of.Origins {
		if !slices.Equal(origin.Values.Shape(), of.Tensor.Shape()) || !isAtHand(origin.Values) {
			continue
		}
		if err := origin.Values.Read64(ctx, run, values); err != nil {
			return nil, err
		}
		for i, value := range values {
			marks[i] = marks[i] || !stats.IsFinite(value)
		}
	}
	return marks, nil
}

// isAtHand is false only for an origin that the values were computed without.
func isAtHand(t tensor.Tensor) bool {
	return tensor.WhyUnreadable(t) == nil && t.Cost().Remote == 0 && tensor.PendingWork(t) == 0
}

func (t *tally) summary(of form.Tensor) NonFinite {
	found := t.counts
	if found.count() > 0 {
		found.Name, found.DType, found.First = of.Name, of.WrittenAs, of.Tensor.Shape().Coordinates(t.first)
	}
	return found
}
