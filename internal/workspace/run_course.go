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
	"tensormorph/internal/lineup"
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
		return lineup.SeatOf(each).Role == "output" && each.Enclosing(model.KindLayer) != nil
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
func (m *Model) peersOf(capture *model.Node) []lineup.Member {
	own := lineup.SeatOf(capture)
	var peers []lineup.Member
	for _, node := range m.Graph.Tensors() {
		if node.Capture == nil || node.Capture.Kind != capture.Capture.Kind {
			continue
		}
		at := lineup.SeatOf(node)
		if at.Role == own.Role && at.Expert == own.Expert && (at.Layer == model.Unnumbered) == (own.Layer == model.Unnumbered) {
			peers = append(peers, lineup.Member{Node: node, Seat: at})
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
	report.Role = lineup.SeatOf(capture).Role
	for _, steps := range spans {
		report.Spans = append(report.Spans, api.StepSpan{First: steps[0], Last: steps[len(steps)-1]})
	}
	for i, line := range lines {
		report.Lines = append(report.Lines, api.CourseLine{
			Address: peers[i].Address, Label: lineLabel(peers[i].Seat), Values: line.Values, Steps: line.Steps, NonFinite: line.NonFinite,
		})
	}
	return report, nil
}

func lineLabel(s lineup.Seat) string {
	if s.Layer == model.Unnumbered {
		return s.Role
	}
	return strings.TrimSpace(lineup.Dotted(s.Stack) + " " + numbered("layer", s.Layer))
}

// capturesBeside lists what a profile of one step has in place of weights: in all layers, the captures of the same kind
// and part as the node's. It lists none for a node that stands for weights.
func (m *Model) capturesBeside(node *model.Node) (members []lineup.Member, own *model.Node) {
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
		if at := lineup.SeatOf(each); at.Layer != model.Unnumbered && !isEcho {
			members = append(members, lineup.Member{Node: each, Seat: at})
		}
	}
	return members, own
}
