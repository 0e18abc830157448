package validate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/text"
	"tensormorph/internal/trace"
	"tensormorph/internal/trace/origin"
)

func profileOfRecord(run *trace.Run, node *model.Node) *stats.Profile {
	return &stats.Profile{Summary: run.CaptureOf(node).Summary()}
}

func (s *subject) hasValues() bool { return tensor.WhyUnreadable(s.Tensor) == nil }

// explodedGrowth is far more than warm-up or a hard batch makes of a gradient.
const explodedGrowth = 1e4

// explosionBefore tells how the parameters' gradients grew up to a step. It is empty unless they exploded.
func explosionBefore(step int64, verdicts []origin.Verdict) string {
	earlier := slices.DeleteFunc(slices.Clone(verdicts), func(v origin.Verdict) bool { return v.Step >= step || v.Gradient == 0 })
	if len(earlier) == 0 {
		return ""
	}
	first, last := earlier[0], earlier[len(earlier)-1]
	if last.Gradient < explodedGrowth*first.Gradient {
		return ""
	}
	return fmt.Sprintf("the parameters' gradients had grown from magnitudes of up to %s in step %d to %s in step %d",
		figure(first.Gradient), first.Step, figure(last.Gradient), last.Step)
}

// firstNonFinite words the origin of a step that has one, and any weight or explosion of the gradients that led to it.
func (m *Model) firstNonFinite(ctx context.Context, verdict origin.Verdict, explosion string) ([]Finding, error) {
	found := verdict.First
	run, s, err := m.captureAt(ctx, verdict.Step, found.Order)
	if err != nil {
		return nil, err
	}
	var at []int64
	if s.hasValues() {
		if at, err = s.first(ctx, nonFinite); err != nil {
			return nil, err
		}
	}
	direction, where := "forward", placeIn(run, s.Node, at)
	if found.Backward {
		direction = "backward"
	}
	if where != "" && s.profile.NaN+s.profile.Inf > 1 {
		where = ", the first" + where
	}
	cause := fmt.Sprintf("in the %s pass of step %d, %s: %s holds %s%s%s",
		direction, verdict.Step, blame(run, found), nounOf(run, s.Capture, found), countsOf(s.profile), where, operandOf(run, found))
	weights, err := inquest{Model: m, run: run, origin: found, capture: s, at: at}.weightAtFault(ctx)
	if err != nil {
		return nil, err
	}
	cure := cureOf(s, found)
	switch isInData := found.FromOutside && !found.Backward; {
	case len(weights) > 0:
		cure = "look at the weight behind it, " + weights[0].Subject()
	case explosion != "" && !isInData:
		cause, cure = cause+"; "+explosion, "lower the learning rate or the loss scale, or clip the gradients"
	case run.Weights == nil && !found.Backward && !found.FromOutside:
		cure += "; to find the weight behind it, open " + withWeights(run)
	}
	finding := s.finding(at, fault.New("", "%s", cause).WithCure("%s", cure))
	finding.Step, finding.Module = &verdict.Step, &found.Module
	return slices.Concat(stamped(codeFirstNonFinite, finding), stamped(codeWeightAtFault, weights...)), nil
}

// withWeights is the reference of a run over the model that it names.
func withWeights(run *trace.Run) string {
	return text.ShellWord(fmt.Sprintf("%.300s+%s", cmp.Or(run.Head.Model, "MODEL"), run.Probe.Name()))
}

func blame(run *trace.Run, found *origin.Origin) string {
	switch {
	case found.FromOutside && found.Backward:
		return "the first NaN or Inf came from the loss"
	case found.FromOutside:
		return "the model was given the first NaN or Inf"
	case found.Given:
		return "the first NaN or Inf was made between traced modules, within " + moduleText(run, found.Module)
	}
	return moduleText(run, found.Module) + " made the first NaN or Inf"
}

// moduleText is such as "layers.3.mlp (LlamaMLP)".
func moduleText(run *trace.Run, module string) string {
	name := module
	if module == "" {
		name = "the model itself"
	}
	hasClass := func(m tmrun.Module) bool { return m.Name == module && m.Class != "" }
	if place := slices.IndexFunc(run.Head.Modules, hasClass); place >= 0 {
		return fmt.Sprintf("%s (%s)", name, run.Head.Modules[place].Class)
	}
	return name
}

var captureNouns = map[tmrun.Kind]string{
	tmrun.InputGrad: "input's gradient", tmrun.OutputGrad: "output's gradient", tmrun.Probs: "matrix of attention probabilities",
	tmrun.CacheKey: "cache of keys", tmrun.CacheValue: "cache of values", tmrun.Gates: "table of gates",
}

// nounOf names a capture after the module that is to blame has been.
func nounOf(run *trace.Run, c *model.Capture, found *origin.Origin) string {
	noun, hasNoun := captureNouns[tmrun.Kind(c.Kind)]
	switch {
	case tmrun.Kind(c.Kind) == tmrun.ParamGrad:
		return "the gradient of its " + c.Part
	case !hasNoun:
		noun = c.Kind
	}
	if c.Part != "" {
		noun += " " + c.Part
	}
	if c.Call > 0 {
		noun += fmt.Sprintf(" in call %d", c.Call)
	}
	switch {
	case found.FromOutside && found.Backward:
		return "the model's " + noun
	case found.Given && !found.FromOutside:
		return "the " + noun + " of " + moduleText(run, c.Module)
	}
	return "its " + noun
}

func operandOf(run *trace.Run, found *origin.Origin) string {
	switch {
	case found.FromOutside:
		return ""
	case found.Operand == nil:
		return ", and nothing that it was made from was captured"
	}
	size := "finite, with magnitudes up to " + figure(found.Operand.Magnitude)
	switch {
	case found.Given:
		return fmt.Sprintf(", while %s just before was %s", run.InOrder()[found.Operand.Order].Name, size)
	case found.Backward:
		return ", while the gradients that reached it were " + size
	}
	return ", while its inputs were " + size
}

func cureOf(s *subject, found *origin.Origin) string {
	var cure string
	switch isF16 := s.Tensor.DType() == tensor.F16; {
	case found.FromOutside && !found.Backward:
		cure = "check the data"
	case found.Backward && isF16:
		cure = "lower the loss scale, as a gradient scaler does by itself"
	case found.FromOutside:
		cure = "check the loss and its scale"
	case found.Backward:
		cure = "look there for a root, a logarithm or a division at zero"
	case isF16 && s.profile.Inf > 0:
		cure = "F16 ends at 65,504, so run it in BF16 or F32"
	default:
		cure = "check its weights and its arithmetic"
	}
	if !s.hasValues() {
		cure += `, and trace it at the level "full" to see which values they are`
	}
	return cure
}

// placeIn is such as ` at [0, 3, 17] (token 3, "the")`, and empty without coordinates.
func placeIn(run *trace.Run, node *model.Node, coordinates []int64) string {
	if len(coordinates) == 0 {
		return ""
	}
	return " at " + bracketed(coordinates) + tokenAt(run.Step.Tokens, node.Axes, coordinates)
}

func tokenAt(tokens *tmrun.Tokens, axes []model.Axis, coordinates []int64) string {
	along := func(meanings ...string) (int64, bool) {
		axis := slices.IndexFunc(axes, func(axis model.Axis) bool { return slices.Contains(meanings, axis.Meaning) })
		if axis < 0 {
			return 0, false
		}
		return coordinates[axis], true
	}
	batch, _ := along("batch")
	row, hasTokens := along("token", "query")
	if !hasTokens || tokens == nil || batch >= int64(len(tokens.IDs)) || row >= int64(len(tokens.IDs[batch])) {
		return ""
	}
	if len(tokens.Texts) == 0 {
		return fmt.Sprintf(" (token %d, id %d)", tokens.Past+row, tokens.IDs[batch][row])
	}
	return fmt.Sprintf(" (token %d, %.40q)", tokens.Past+row, tokens.Texts[batch][row])
}
