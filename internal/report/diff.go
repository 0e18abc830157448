// Package report is what a comparison comes to: its JSON, its gate for scripts, and one account of it for people,
// which is written as text, Markdown or HTML.
package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"tensormorph/internal/align"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
	"tensormorph/internal/trace/diverge"
)

// The JSON of this file is offered to programs, by the command line and under /api/v1: a key, once out, stays.

// Diff is what happened from one model to another.
type Diff struct {
	A     Side     `json:"a"`
	B     Side     `json:"b"`
	Story []string `json:"story"`
	// Unrelated says that the models are not versions of each other. The Story then begins with why.
	Unrelated bool `json:"unrelated"`
	// Counts has every status, and Comparable.
	Counts    map[align.Status]int `json:"counts"`
	Verdicts  VerdictCounts        `json:"verdicts"`
	Total     Figures              `json:"total"`
	Config    []Difference         `json:"config"`
	Metadata  []Difference         `json:"metadata"`
	Proposals []Proposal           `json:"proposals"`
	// Divergence is present where the values of two runs were compared.
	Divergence *diverge.Divergence `json:"divergence,omitempty"`
	// Failures is nil unless the Diff was held to a Tolerance.
	Failures []Failure `json:"failures,omitzero"`
	Layers   []Layer   `json:"layers"`
	Tensors  []Tensor  `json:"tensors"`

	// Scope says which tensors were chosen. It is empty for all.
	Scope string `json:"-"`
	// HeadersOnly says that no values were read.
	HeadersOnly bool `json:"-"`
	// Roles are the kinds of matrix that repeat from layer to layer.
	Roles []Role `json:"-"`
	// Schemes are the types that either side is quantised to, the commonest first.
	Schemes []Scheme `json:"-"`
	// Pictures begin with the change map.
	Pictures []Picture `json:"-"`
}

// Comparable is the key among the counts for the tensors whose values can be compared, whatever their status.
const Comparable align.Status = "comparable"

// VerdictCounts counts the tensors that were measured.
type VerdictCounts map[verdict.Kind]int

// MarshalJSON gives every verdict a count, so that a script can test for 0. Where nothing was measured it is null.
func (v VerdictCounts) MarshalJSON() ([]byte, error) {
	if len(v) == 0 {
		return []byte("null"), nil
	}
	all := make(map[verdict.Kind]int, len(verdict.Kinds))
	for _, kind := range verdict.Kinds {
		all[kind] = v[kind]
	}
	return json.Marshal(all)
}

// Side is one of the two models.
type Side struct {
	Model         string       `json:"model"`
	Commit        *string      `json:"commit"`
	Format        string       `json:"format"`
	Parameters    int64        `json:"parameters"`
	Bytes         int64        `json:"bytes"`
	BitsPerWeight metric.Value `json:"bits_per_weight"`

	Label string `json:"-"`
	// DType is the one that takes the most bytes.
	DType string `json:"-"`
	// Run says which steps it has, in a comparison of two runs.
	Run string `json:"-"`
}

// Difference is a key on which the sides disagree. One that lacks it has nil.
type Difference struct {
	Key string `json:"key"`
	A   any    `json:"a"`
	B   any    `json:"b"`
}

// Proposal is a doubtful match, which was not used.
type Proposal struct {
	align.Override
	Reason string `json:"reason"`
}

// Figures is written as a key for each figure of a pair.
type Figures struct{ *metric.Subject }

// Layer is the change of all the weights in one.
type Layer struct {
	Path    string  `json:"path"`
	Address string  `json:"address"`
	Figures Figures `json:"-"`
}

// Role is the change of one kind of matrix, in all and layer by layer.
type Role struct {
	Name    string
	Figures Figures
	// ByLayer has one for each of Diff.Layers. Where a layer lacks the role, it has no Subject.
	ByLayer  []Figures
	Verdicts map[verdict.Kind]int
}

// Tensor is one match, or a tensor of one side. What a side lacks is nil.
type Tensor struct {
	NameA *string `json:"name_a"`
	NameB *string `json:"name_b"`
	// NamesB is present where several of B's tensors were joined.
	NamesB  []string `json:"names_b,omitempty"`
	Path    string   `json:"path"`
	Address string   `json:"address"`
	DTypeA  *string  `json:"dtype_a"`
	DTypeB  *string  `json:"dtype_b"`
	ShapeA  []int64  `json:"shape_a"`
	ShapeB  []int64  `json:"shape_b"`
	Buffer  bool     `json:"buffer"`

	Status     align.Status `json:"status"`
	Comparable bool         `json:"comparable"`
	How        string       `json:"how"`

	Verdict     verdict.Kind `json:"verdict"`
	Evidence    string       `json:"evidence"`
	Provisional bool         `json:"provisional"`
	Rank        int          `json:"rank,omitempty"`
	Permutation *Permutation `json:"permutation,omitempty"`

	Figures  Figures `json:"-"`
	IsMatrix bool    `json:"-"`
	// IsCapture marks a tensor of a run, which has no verdict.
	IsCapture bool `json:"-"`
	// Displaced counts A's NaN and Inf in whose place B has anything else. It is taken only for a Tolerance.
	Displaced int64 `json:"-"`
	// NonFiniteInNewRows counts those in the rows that B adds to a vocabulary. It too is taken only for a Tolerance.
	NonFiniteInNewRows int64 `json:"-"`
	// Excess is taken only for a Tolerance of groups, and is nil for a tensor that has none.
	Excess *Excess `json:"-"`
	// TwinInA is the path of another tensor of A, whose values B holds here.
	TwinInA string `json:"-"`
}

// Permutation says how units were reordered, as verdict.Permutation does.
type Permutation struct {
	Unit       string   `json:"unit"`
	From       []int    `json:"from"`
	Harmless   bool     `json:"harmless"`
	LeftBehind []string `json:"left_behind,omitempty"`
}

// Several is the answer for more than two models: each against the first.
type Several struct {
	Diffs []*Diff `json:"diffs"`
}

// MarshalJSON keeps the order of the table of metrics, which a map would lose.
func (f Figures) MarshalJSON() ([]byte, error) {
	out, err := f.appendKeys([]byte("{"), metric.OfPairs())
	if err == nil && f.Quant != nil {
		out, err = f.appendKeys(append(out, `"quant":{`...), metric.OfQuantisation())
		out = append(bytes.TrimSuffix(out, []byte(",")), "},"...)
	}
	out = strconv.AppendBool(append(out, `"partial":`...), f.Pair != nil && f.PairPartial)
	return append(out, '}'), err
}

// appendKeys ends each with a comma.
func (f Figures) appendKeys(out []byte, figures []metric.Metric) ([]byte, error) {
	for _, declared := range figures {
		value, err := declared.Of(f.Subject).MarshalJSON()
		if err != nil {
			return nil, err
		}
		out = append(out, `"`+strings.TrimPrefix(declared.ID, metric.QuantPrefix)+`":`...)
		out = append(append(out, value...), ',')
	}
	return out, nil
}

// MarshalJSON puts the figures among the tensor's own keys.
func (t Tensor) MarshalJSON() ([]byte, error) {
	type ownKeys Tensor
	t.Verdict = cmp.Or(t.Verdict, verdict.Unknown) // a capture has none
	return withFigures(ownKeys(t), t.Figures)
}

// MarshalJSON puts the figures among the layer's own keys.
func (l Layer) MarshalJSON() ([]byte, error) {
	type ownKeys Layer
	return withFigures(ownKeys(l), l.Figures)
}

func withFigures(object any, figures Figures) ([]byte, error) {
	own, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	more, err := figures.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return append(append(bytes.TrimSuffix(own, []byte("}")), ','), more[1:]...), nil
}
