package recipe

import "math"

// Param is a parameter's value for each tensor: that of the first rule that applies. In JSON, a lone rule without
// conditions is only its Value.
type Param []Rule

// Rule applies to the tensors that meet both its conditions. An empty condition is met by all.
type Rule struct {
	// Filter is a part of the stored name.
	Filter string `json:"filter,omitempty"`
	// Where is a TQL condition.
	Where string `json:"where,omitempty"`
	Value Value  `json:"value"`
}

// Value is, in JSON, a number, a list of numbers, true or false, or a text.
type Value struct {
	// Numbers is one number, or a gradient over the layers. It is empty for a text.
	Numbers []float64
	// IsTruth says that the number is 1 for true or 0 for false.
	IsTruth bool
	Text    string
}

// Number is the Param that has one value everywhere, or follows a gradient.
func Number(values ...float64) Param { return Param{{Value: Value{Numbers: values}}} }

// Text is the Param that has one text everywhere.
func Text(text string) Param { return Param{{Value: Value{Text: text}}} }

// Truth is the Param that is true, or false, everywhere.
func Truth(truth bool) Param {
	value := Value{Numbers: []float64{0}, IsTruth: true}
	if truth {
		value.Numbers[0] = 1
	}
	return Param{{Value: value}}
}

// At is the gradient's value at a depth from 0 to 1. The Value must have Numbers.
func (v Value) At(depth float64) float64 {
	// The conversions of products forbid fused multiply-adds, whose results differ between processors.
	place := float64(depth * float64(len(v.Numbers)-1))
	below := math.Floor(place)
	low, high := v.Numbers[int(below)], v.Numbers[min(int(below)+1, len(v.Numbers)-1)]
	if low == high {
		return low
	}
	share := place - below
	return float64((1-share)*low) + float64(share*high)
}
