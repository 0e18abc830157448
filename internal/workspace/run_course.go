package workspace

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/model"
	"tensormorph/internal/trace/course"
)

// coursePoints bounds a line, however many steps there are.
const coursePoints = 400

// captureFor is the capture that stands for a node in a profile: itself, a weight's gradient, or a module's output.
// For the model, or what was not traced, it is the first layer's output. It is nil if the step has no capture.
func (m *Model) captureFor(node *model.Node) *model.Node {
	if node = wholeOf(node); isCaptured(node) {
		return node
	}
	isOutput := func(each *model.Node) bool { return each.Capture.Kind == string(tmrun.Output) }
	isGradient := func(each *model.Node) bool {
		c := each.Capture
		return c.Kind == string(tmrun.ParamGrad) && m.parameterNamed(parameterName(c.Module, c.Part)) == node
	}
	isOfLayer := func(each *model.Node) bool {
		return seatOf(each).role == "output" && each.Enclosing(model.KindLayer) != nil
	}
	var own []*model.Node
	if node != m.Graph.Root {
		_, own = m.moduleOf(node)
	}
	all := m.Run().InOrder()
	return cmp.Or(firstOf(own, isGradient), firstOf(own, isOutput), firstOf(all, isOfLayer), firstOf(all, isOutput))
}

func firstOf(nodes []*model.Node, wanted func(*model.Node) bool) *model.Node {
	if place := slices.IndexFunc(nodes, wanted); place >= 0 {
		return nodes[place]
	}
	return nil
}

// peersOf lists the captures that have one's role, layer by layer.
func (m *Model) peersOf(capture *model.Node) []seated {
	own := seatOf(capture)
	var peers []seated
	for _, node := range m.Graph.Tensors() {
		if node.Capture == nil || node.Capture.Kind != capture.Capture.Kind {
			continue
		}
		at := seatOf(node)
		if at.role == own.role && at.expert == own.expert && (at.layer == model.Unnumbered) == (own.layer == model.Unnumbered) {
			peers = append(peers, seated{node, at})
		}
	}
	return peers
}

// Course follows a figure of a node's capture over the steps, and of those with its role in the other layers.
func (m *Model) Course(ctx context.Context, node *model.Node, request api.CourseRequest) (api.Course, error) {
	report := api.Course{Figure: request.Figure, Spans: []api.StepSpan{}, Lines: []api.CourseLine{}}
	if err := m.needRun(); err != nil {
		return report, err
	}
	asked := course.Request{Figure: course.Figure(request.Figure), From: request.From, To: request.To, Points: coursePoints}
	if asked.Figure != course.RMS && asked.Figure != course.AbsMax {
		return report, fault.New(request.Figure, "no such figure over steps").WithCure("use rms or absmax")
	}
	if asked.To <= asked.From {
		asked.From, asked.To = 0, math.MaxInt64
	}
	capture := m.captureFor(node)
	if capture == nil {
		return report, nil
	}
	peers, run := m.peersOf(capture), m.Run()
	for _, peer := range peers {
		asked.Keys = append(asked.Keys, course.KeyOf(run.CaptureOf(peer.Node)))
	}
	ctx, end := m.analysing(ctx, m.Graph.Root)
	defer end()
	spans, lines, err := course.Follow(ctx, m.workspace.analyses, run.Probe.Step, run.Probe.Steps(), asked)
	if err != nil {
		return report, err
	}
	report.Role = seatOf(capture).role
	for _, steps := range spans {
		report.Spans = append(report.Spans, api.StepSpan{First: steps[0], Last: steps[len(steps)-1]})
	}
	for i, line := range lines {
		report.Lines = append(report.Lines, api.CourseLine{
			Address: peers[i].Address, Label: peers[i].lineLabel(), Values: line.Values, Steps: line.Steps, NonFinite: line.NonFinite,
		})
	}
	return report, nil
}

func (s seated) lineLabel() string {
	if s.layer == model.Unnumbered {
		return s.role
	}
	return strings.TrimSpace(dotted(s.stack) + " " + numbered("layer", s.layer))
}

// capturesBeside lists what a profile of one step has in place of weights: in all layers, the captures of the same kind
// and part as the node's. It lists none for a node that stands for weights.
func (m *Model) capturesBeside(node *model.Node) (members []seated, own *model.Node) {
	if m.Run() == nil || (!isCaptured(node) && m.Run().Weights != nil) {
		return nil, nil
	}
	if own = m.captureFor(node); own == nil {
		return nil, nil
	}
	for _, each := range m.Graph.Tensors() {
		c := each.Capture
		if c == nil || c.Kind != own.Capture.Kind || c.Part != own.Capture.Part {
			continue
		}
		// A dropout's line would only cover that of the module before it.
		isEcho := c.Class == "Dropout" && own.Capture.Class != c.Class
		if at := seatOf(each); at.layer != model.Unnumbered && !isEcho {
			members = append(members, seated{each, at})
		}
	}
	return members, own
}
