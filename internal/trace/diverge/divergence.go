// Package diverge finds where two runs first differ, in the order of execution.
package diverge

import "tensormorph/internal/format/tmrun"

// The JSON of this file is offered to programs: a key, once out, stays.

// Divergence is how two runs part.
type Divergence struct {
	// First is the first capture that differs at all, and Beyond the first that is beyond the Tolerance.
	First     *Point    `json:"first"`
	Beyond    *Point    `json:"beyond"`
	Tolerance Tolerance `json:"tolerance"`
	// Steps counts the pairs of steps that were compared. The search ends with that of Beyond.
	Steps int `json:"steps"`
	// Captures counts the pairs of captures in those, and Light the ones among them that lack values on a side.
	Captures int `json:"captures"`
	Light    int `json:"light"`
	// Tokens is nil unless those of some compared step differ.
	Tokens *TokenDifference `json:"tokens"`
	Notes  []string         `json:"notes"`
	// Pass has every pair of captures in the step of Beyond, or without that of First, in A's order.
	Pass []Point `json:"pass"`
}

// Tolerance is how much a capture may differ. With neither limit, no value may.
type Tolerance struct {
	RelF   *float64 `json:"relf"`
	Change *float64 `json:"max_change"`
}

// UsualTolerance lets pass what rounding a capture to BF16 would do, several times over.
var UsualTolerance = Tolerance{RelF: new(0.01)}

// Point is one capture that both runs have.
type Point struct {
	StepA   int64      `json:"step_a"`
	StepB   int64      `json:"step_b"`
	Name    string     `json:"name"`
	Path    string     `json:"path"`
	Address string     `json:"address"`
	Module  string     `json:"module"`
	Kind    tmrun.Kind `json:"kind"`

	Differs bool `json:"differs"`
	// Exact is false where only statistics were compared. The figures are then lower bounds, and values that do not
	// seem to differ still may.
	Exact bool `json:"exact"`
	// RelF is nil where A is all zeros and B is not, and for integers that differ, which name things and do not
	// measure them. Both are nil where the shapes differ, or NonFinite is not 0.
	RelF      *float64 `json:"relf"`
	MaxChange *float64 `json:"max_change"`
	// NonFinite counts the places where the sides disagree on a NaN or Inf.
	NonFinite int64 `json:"nonfinite"`

	// Mismatch says how they differ where no relf can: in their shapes, or in integers.
	Mismatch string `json:"-"`
	// Order is its place among A's captures.
	Order int `json:"-"`
	// IsMilestone marks what a layer, or the whole model, hands on.
	IsMilestone bool `json:"-"`
}

// TokenDifference is the first place where the runs were given other tokens.
type TokenDifference struct {
	StepA    int64 `json:"step_a"`
	Batch    int   `json:"batch"`
	Position int64 `json:"position"`
	// A and B are the tokens' texts, or else their ids. One is nil where its sequence has ended.
	A *string `json:"a"`
	B *string `json:"b"`
}

func (t Tolerance) isPassedBy(point *Point) bool {
	switch {
	case !point.Differs:
		return false
	case point.NonFinite > 0 || point.MaxChange == nil || t == Tolerance{}:
		return true
	}
	return (t.Change != nil && *point.MaxChange > *t.Change) || (t.RelF != nil && (point.RelF == nil || *point.RelF > *t.RelF))
}
