package trace

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

const (
	// mostSampled bounds the tensors whose values are compared, so that opening stays quick.
	mostSampled = 64
	// castTolerance covers a cast to BF16, and castFloor one to the subnormal numbers of F16.
	castTolerance, castFloor = 1.0 / 128, 1e-7
)

// Over returns the trace with weights under it, and warnings. It refuses those of another model.
func (t *Trace) Over(ctx context.Context, weights *model.Graph, inventory model.Inventory) (*Trace, []format.Finding, error) {
	label := weights.Root.Label
	// A source that broke off may not have come to all the layers.
	done := t.Probe.Done()
	fit := fitOf(t.Parameters(), weights, done == nil || done.Broken == "")
	if why := fit.refusal(); why != "" {
		refusal := fault.New(t.Probe.Name(), "this is a trace of another model than %s: %s", label, why)
		if t.Head.Model != "" {
			return nil, nil, refusal.WithCure("open it alone, or with the weights that it ran, %.300q", t.Head.Model)
		}
		return nil, nil, refusal.WithCure("open it alone, or with the weights that it ran")
	}
	var warnings []format.Finding
	warn := func(problem *fault.Error) {
		problem = problem.WithCure("for the weights that ran, name the checkpoint that the run began with")
		warnings = append(warnings, format.Finding{Severity: format.Warning, Code: format.RunMismatch, Fault: problem})
	}
	if len(fit.misfits) > 0 {
		warn(fault.New(t.Probe.Name(), "%d of its parameters are not those of %s: %s", len(fit.misfits), label, fit.misfits[0]))
	}
	if differing, compared := t.compareSamples(ctx, weights); len(differing) > 0 {
		warn(fault.New(t.Probe.Name(), "it ran other values than %s has, in %d of the %d tensors compared, such as %.200q",
			label, len(differing), compared, differing[0]))
	}
	return &Trace{Placer: t.Placer, Probe: t.Probe, Weights: &inventory}, warnings, ctx.Err()
}

// fit is how a run's parameters agree with a checkpoint's, address by address.
type fit struct {
	values, matched int64
	misfits         []string
	// decisive is the first difference that a new head, more tokens or an adapter would not explain.
	decisive string
}

func fitOf(ran, stored *model.Graph, hasAllLayers bool) (f fit) {
	for _, parameter := range ran.Tensors() {
		count := parameter.Tensor.Shape().Count()
		f.values += count
		twin, agrees := twinOf(parameter, stored)
		switch {
		case agrees:
			f.matched += count
		case twin == nil:
			f.misfits = append(f.misfits, fmt.Sprintf("the weights lack %.200q", parameter.Name))
		default:
			misfit := fmt.Sprintf("%.200q is %v in the run, and %v in the weights", parameter.Name, parameter.Tensor.Shape(), twin.Tensor.Shape())
			f.misfits = append(f.misfits, misfit)
			if f.decisive == "" && parameter.Enclosing(model.KindLayer) != nil {
				f.decisive = misfit
			}
		}
	}
	if layer := layerOnlyIn(ran, stored); layer != nil && f.decisive == "" {
		f.decisive = "the weights lack its " + layer.Path
	}
	if layer := layerOnlyIn(stored, ran); hasAllLayers && layer != nil && f.decisive == "" {
		f.decisive = "the model that ran has no " + layer.Path
	}
	return f
}

func (f fit) refusal() string {
	if f.decisive == "" && 2*f.matched < f.values {
		return fmt.Sprintf("%s, and %d more of its parameters do not fit", f.misfits[0], len(f.misfits)-1)
	}
	return f.decisive
}

// twinOf finds a parameter among the stored tensors and their parts. One that is fused or stacked agrees if its parts do.
func twinOf(parameter *model.Node, stored *model.Graph) (twin *model.Node, agrees bool) {
	for _, reference := range []string{parameter.Address, parameter.Name} {
		if twin, found := stored.Find(reference); found && reference != "" && twin.Values != nil {
			// Integers may be packed codes, which have a shape of their own.
			isPacked := twin.Tensor.DType().IsInteger() || parameter.Tensor.DType().IsInteger()
			return twin, isPacked || slices.Equal(sortedSides(parameter), sortedSides(twin))
		}
	}
	for _, part := range parameter.Children {
		if twin, agrees = twinOf(part, stored); !agrees {
			return twin, false
		}
	}
	return twin, agrees
}

// sortedSides is a shape without what converters change: the order of its axes, and those of length 1.
func sortedSides(node *model.Node) []int64 {
	return slices.DeleteFunc(slices.Sorted(slices.Values(node.Tensor.Shape())), func(side int64) bool { return side == 1 })
}

// layerOnlyIn finds a layer that the other graph lacks, though it has the first of the same stack. It leaves out
// those that predict further tokens, which runtimes do not load.
func layerOnlyIn(one, other *model.Graph) (only *model.Node) {
	one.Root.Walk(func(node *model.Node) bool {
		if node.Kind != model.KindLayer {
			return only == nil
		}
		stack := node.Address[:len(node.Address)-len(fmt.Sprint(node.Number))]
		_, hasStack := other.Find(stack + "0")
		_, hasLayer := other.Find(node.Address)
		_, predicts := one.Find(node.Address + "/next_merge")
		if only == nil && hasStack && !hasLayer && !predicts {
			only = node
		}
		return false
	})
	return only
}

// compareSamples names the parameters whose samples differ from the weights. It reads only what is on this machine.
func (t *Trace) compareSamples(ctx context.Context, weights *model.Graph) (differing []string, compared int) {
	parameters := t.Head.Parameters
	sampled := min(len(parameters), mostSampled)
	for i := range sampled {
		parameter := &parameters[i*len(parameters)/sampled]
		ran, _ := t.Parameters().Find(parameter.Name)
		twin, _ := twinOf(ran, weights)
		if twin == nil || len(parameter.Sample) == 0 || !isComparable(ran, twin) {
			continue
		}
		// Weights that cannot be read have findings of their own.
		if same, err := hasSample(ctx, twin.Tensor, parameter); err == nil {
			if compared++; !same {
				differing = append(differing, parameter.Name)
			}
		}
	}
	return differing, compared
}

// isComparable is true of a tensor that holds the runtime's values in the runtime's order, as a quantised one does not.
func isComparable(ran, twin *model.Node) bool {
	isPlain := twin.Tensor.DType().Bits() >= 16 && !twin.Tensor.DType().IsInteger() && !ran.Tensor.DType().IsInteger()
	isInOrder := slices.Equal(ran.Tensor.Shape(), twin.Tensor.Shape()) && ran.StoredInOut() == twin.StoredInOut()
	return isPlain && isInOrder && twin.PairedHeads == 0 && !twin.PlusOne && twin.Tensor.Cost().Remote == 0 &&
		len(tensor.PlanesOf(twin.Tensor)) == 0 && tensor.PendingWork(twin.Tensor) == 0
}

func hasSample(ctx context.Context, stored tensor.Tensor, parameter *tmrun.Parameter) (bool, error) {
	// A cast to a type that is at least as wide changes no value.
	isExact := stored.DType() == parameter.DType || stored.DType().Bits() < parameter.DType.Bits()
	for i, sample := range parameter.Sample {
		var value [1]float64
		position := int64(i) * parameter.Shape.Count() / int64(len(parameter.Sample))
		if err := stored.Read64(ctx, tensor.Run(position, 1), value[:]); err != nil {
			return false, err
		}
		if sample == nil {
			continue
		}
		// JSON may hold fewer digits than float64 has.
		tolerance := math.Abs(value[0]) * 1e-7
		if !isExact {
			tolerance = math.Abs(value[0])*castTolerance + castFloor
		}
		if !(math.Abs(*sample-value[0]) <= tolerance) {
			return false, nil
		}
	}
	return true, nil
}
