// Package whatif quantises weights in memory, with no calibration data, to show what each scheme would cost them.
package whatif

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/fault"
)

// Scheme is a code, and which weights share one of its scales.
type Scheme struct {
	// Name is how users spell it: "q4_k", "int4_g128", "ternary_absmean_row".
	Name string
	// Family is shared by schemes that differ only in a rule or a grain: "Ternary", "Integer", "Float", "GGUF".
	Family string
	// Label and Grain name it for a reader: "Ternary, absmean" and "per row".
	Label, Grain string
	// About is a sentence or two on how the scale is chosen.
	About string

	code *code
	// group is how many inputs share a scale, or perRow, or perTensor.
	group int64
}

const (
	perRow    = 0
	perTensor = -1

	smallestGroup, largestGroup = 8, 4096
)

var tabled = sync.OnceValue(func() (schemes []Scheme) {
	for name := range strings.FieldsSeq(`
		ternary_absmean_tensor ternary_absmean_row ternary_absmean_g128
		ternary_absmax_tensor ternary_absmax_row ternary_absmax_g128
		ternary_threshold_tensor ternary_threshold_row ternary_threshold_g128
		int4_row int4_g128 int4_g64 int4_g32 int4_affine_g128 int4_affine_g64 int4_affine_g32 int8_tensor int8_row
		mxfp4 nf4 fp8_e5m2_tensor fp8_e4m3_tensor fp8_e4m3_row
		q4_k q6_k q8_0`) {
		scheme, _ := parse(name)
		schemes = append(schemes, scheme)
	}
	return schemes
})

// Schemes lists those of the standard table. Parse knows other widths and group sizes too.
func Schemes() []Scheme { return slices.Clone(tabled()) }

// Parse finds a scheme by its name, in any case.
func Parse(name string) (Scheme, error) {
	lower := strings.ToLower(name)
	if scheme, found := parse(lower); found {
		return scheme, nil
	}
	if _, found := scalableCodes()[lower]; found {
		return Scheme{}, fault.New(name, "the name does not say which weights share a scale").
			WithCure("write %[1]s_tensor, %[1]s_row or %[1]s_g128", lower)
	}
	return Scheme{}, fault.New(name, "there is no such scheme").WithCure(
		"name q8_0, q6_k, q4_k, nf4 or mxfp4; or int2 to int8 (also as int4_affine), fp8_e4m3, fp8_e5m2, "+
			"ternary_absmean, ternary_absmax or ternary_threshold, followed by _tensor, _row or _g%d to _g%d",
		smallestGroup, largestGroup)
}

func parse(name string) (Scheme, bool) {
	if fixed, found := blockCodes[name]; found {
		return newScheme(name, fixed, fixed.block), true
	}
	cut := strings.LastIndexByte(name, '_')
	if cut < 0 {
		return Scheme{}, false
	}
	scalable, isCode := scalableCodes()[name[:cut]]
	group, isGrain := parseGrain(name[cut+1:])
	if !isCode || !isGrain {
		return Scheme{}, false
	}
	return newScheme(name, scalable, group), true
}

func parseGrain(word string) (group int64, found bool) {
	switch word {
	case "tensor":
		return perTensor, true
	case "row":
		return perRow, true
	}
	group, _ = strconv.ParseInt(strings.TrimPrefix(word, "g"), 10, 64)
	return group, group >= smallestGroup && group <= largestGroup && word == fmt.Sprint("g", group)
}

func newScheme(name string, c *code, group int64) Scheme {
	grain := fmt.Sprint("groups of ", group)
	switch {
	case c.block > 0:
		grain = fmt.Sprint("blocks of ", group)
	case group == perRow:
		grain = "per row"
	case group == perTensor:
		grain = "per tensor"
	}
	return Scheme{Name: name, Family: c.family, Label: c.label, Grain: grain, About: c.about, code: c, group: group}
}

// WhySkipped says why no quantiser would apply the scheme to the weights. It is empty if one would.
func (s Scheme) WhySkipped(w Weights) string {
	if why := w.WhySkipped(); why != "" {
		return why
	}
	return s.whyImpossible(w)
}

func (s Scheme) whyImpossible(w Weights) string {
	if s.code.wholeBlocks && w.inputs()%s.group != 0 {
		return fmt.Sprintf("the number of inputs is no multiple of %d", s.group)
	}
	return ""
}

// Work is about how many multiply-adds measuring the weights takes.
func (s Scheme) Work(w Weights) float64 {
	if s.WhySkipped(w) != "" {
		return 0
	}
	return float64(w.Tensor.Shape().Count()) * s.code.work
}

// bits is the room that the weights would take, scales included.
func (s Scheme) bits(w Weights) float64 {
	groups := w.Layout.Matrices
	if s.group != perTensor {
		groups *= w.outputs()
	}
	if s.group > 0 {
		groups *= (w.inputs() + s.group - 1) / s.group
	}
	return float64(w.Tensor.Shape().Count())*s.code.bits + float64(groups)*s.code.scaleBits
}

// rounding is the scheme for some lines of a matrix. Only a scheme that is perTensor looks at the matrix's extent.
func (s Scheme) rounding(w Weights, matrix quantise.Extent) quantise.Rounding {
	rounding := quantise.Rounding{Code: s.code.Code, Down: w.InOut}
	switch s.group {
	case perTensor:
		rounding.Grid = s.code.Fit(matrix)
	case perRow:
		rounding.Group = int(w.inputs())
	default:
		rounding.Group = int(s.group)
	}
	return rounding
}
