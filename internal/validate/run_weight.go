package validate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/trace"
	"tensormorph/internal/trace/channels"
	"tensormorph/internal/trace/origin"
)

// suspect is one weight of the module that made a run's first NaN or Inf.
type suspect struct {
	weight *subject
	at     []int64
	value  float64
	// input is what it multiplied, if isExact, and otherwise the largest magnitude among the module's inputs.
	input   float64
	isExact bool
}

// inquest looks for the weight behind the first NaN or Inf of a forward pass.
type inquest struct {
	*Model
	run     *trace.Run
	origin  *origin.Origin
	capture *subject
	// at is the first such value of the capture, or nil if its values were not kept.
	at []int64
}

// weightAtFault has a finding if one weight is enough to explain the fault. It judges only what is indexed and local.
func (q inquest) weightAtFault(ctx context.Context) ([]Finding, error) {
	if q.origin.Backward || q.origin.FromOutside {
		return nil, nil
	}
	suspects, err := q.suspects(ctx)
	for _, one := range suspects {
		if problem := one.charge(q.capture.Tensor.DType()); problem != nil {
			return []Finding{one.weight.finding(one.at, problem)}, nil
		}
	}
	return nil, err
}

// suspects has one of each tensor: the largest term of the very sum that failed, if that is known, or else its extreme.
func (q inquest) suspects(ctx context.Context) (suspects []suspect, err error) {
	line, hasLine := q.failedLine()
	for _, weight := range q.weights() {
		var one suspect
		if hasLine && line.Weight == weight.Node {
			one, err = q.largestTerm(ctx, weight, line)
		} else {
			one, err = q.mostExtreme(ctx, weight)
		}
		if err != nil {
			return nil, err
		}
		if one.at != nil {
			suspects = append(suspects, one)
		}
	}
	return suspects, nil
}

// weights are the module's own. Its main one may lie elsewhere, if it is tied.
func (q inquest) weights() (weights []*subject) {
	address := q.run.AddressOf(q.origin.Module)
	var nodes []*model.Node
	if main, found := q.Graph.Find(address + "/weight"); found {
		nodes = append(nodes, main)
	}
	if module, found := q.Graph.Find(address); found {
		isMain := func(child *model.Node) bool { return slices.Contains(nodes, child) }
		nodes = append(nodes, slices.DeleteFunc(slices.Clone(module.Children), isMain)...)
	}
	for _, node := range nodes {
		if node.Values == nil || isCapture(node) || isMask(node) || node.Tensor.Cost().Remote > 0 {
			continue
		}
		if profile := q.Profile(node); profile != nil {
			weights = append(weights, &subject{Node: node, profile: profile, model: q.Model})
		}
	}
	return weights
}

// failedLine is the row or the column of a matrix that made the first faulty value.
func (q inquest) failedLine() (channels.Line, bool) {
	c := q.capture.Capture
	if len(q.at) == 0 || q.origin.Given || tmrun.Kind(c.Kind) != tmrun.Output {
		return channels.Line{}, false
	}
	output := channels.Activation{Node: q.capture.Node, Module: q.run.AddressOf(c.Module), Class: c.Class, IsOutput: true}
	makers, _ := channels.NewPass(q.Graph, []channels.Activation{output}).Makers(0, q.at[len(q.at)-1])
	if len(makers) == 0 || len(makers[0].Lines) != 1 {
		return channels.Line{}, false
	}
	line := makers[0].Lines[0]
	return line, len(line.Weight.Tensor.Shape()) == 2
}

func (q inquest) largestTerm(ctx context.Context, weight *subject, line channels.Line) (largest suspect, err error) {
	shape := weight.Tensor.Shape()
	box := tensor.Box{Row: line.Index, Rows: 1, Cols: shape[1]}
	if line.Axis == 1 {
		box = tensor.Box{Col: line.Index, Rows: shape[0], Cols: 1}
	}
	values := make([]float64, box.Count())
	if err := tensor.Prepare(ctx, weight.Tensor); err != nil {
		return largest, err
	}
	if err := weight.Tensor.Read64(ctx, box.Within(shape[1]), values); err != nil {
		return largest, err
	}
	inputs, err := q.inputsOfFault(ctx, box.Count())
	for i, value := range values {
		one := suspect{weight: weight, at: []int64{line.Index, line.Index}, value: value, input: q.largestInput()}
		one.at[1-line.Axis] = int64(i)
		if inputs != nil {
			one.input, one.isExact = inputs[i], true
		}
		if isNonFinite(value) {
			return one, err
		}
		if largest.at == nil || one.term() > largest.term() {
			largest = one
		}
	}
	return largest, err
}

// inputsOfFault is the row of the module's input from which the faulty value was made, or nil if that is not known.
func (q inquest) inputsOfFault(ctx context.Context, width int64) ([]float64, error) {
	if q.origin.Operand == nil {
		return nil, nil
	}
	input, output := q.run.InOrder()[q.origin.Operand.Order].Tensor, q.capture.Tensor.Shape()
	leading := output[:len(output)-1]
	hasFloats := tensor.WhyUnreadable(input) == nil && !input.DType().IsInteger()
	if !hasFloats || !slices.Equal(input.Shape(), append(slices.Clone(leading), width)) {
		return nil, nil
	}
	var row int64
	for axis, side := range leading {
		row = row*side + q.at[axis]
	}
	inputs := make([]float64, width)
	return inputs, input.Read64(ctx, tensor.Run(row*width, width), inputs)
}

func (q inquest) largestInput() float64 {
	if q.origin.Operand == nil {
		return 0
	}
	return q.origin.Operand.Magnitude
}

func (q inquest) mostExtreme(ctx context.Context, weight *subject) (one suspect, err error) {
	one = suspect{weight: weight, value: extremeOf(&weight.profile.Summary)}
	// A bias multiplies nothing, and a norm's gain not the input as it came.
	if len(weight.Tensor.Shape()) > 1 && !q.origin.Given {
		one.input = q.largestInput()
	}
	if !hasNonFinite(&weight.profile.Summary) {
		one.at, err = weight.largest(ctx)
		return one, err
	}
	one.value = math.NaN()
	one.at, err = weight.first(ctx, nonFinite)
	return one, err
}

func (s suspect) term() float64 { return math.Abs(s.value * s.input) }

// charge is nil unless the weight is not finite in the run's type, or is the larger factor of a product that overflows it.
func (s suspect) charge(ran tensor.DType) *fault.Error {
	limit, cure := math.MaxFloat32, "compare it with an earlier checkpoint's value"
	if ran == tensor.F16 {
		limit, cure = origin.F16Limit, cure+", and if it is meant, run the model in BF16 or F32"
	}
	var cause string
	switch size := math.Abs(s.value); {
	case isNonFinite(s.value):
		return fault.New("", "it is not finite, so neither is what its module makes with it").WithCure(cureDiverged)
	case ran == tensor.F64:
		return nil
	case size > limit:
		cause = fmt.Sprintf("it is %s, which is Inf in %s", figure(s.value), ran)
	case s.term() <= limit || size < math.Abs(s.input):
		return nil
	case s.isExact:
		cause = fmt.Sprintf("it is %s and multiplied an input of %s, which gives %s where %s ends at %s",
			figure(s.value), figure(s.input), figure(s.value*s.input), ran, figure(limit))
	default:
		cause = fmt.Sprintf("it is %s, so inputs of up to %s can take it past %s, where %s ends",
			figure(s.value), figure(s.input), figure(limit), ran)
	}
	return fault.New("", "%s", cause).WithCure("%s", cure)
}
