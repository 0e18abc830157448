package workspace

import (
	"context"
	"math"
	"path"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/lineup"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/trace"
)

// moduleAddress is that of a capture's module. The root's is empty, so that a role can be appended to any.
func (m *Model) moduleAddress(capture *model.Node) string {
	return strings.TrimSuffix(m.Run().AddressOf(capture.Capture.Module), "/")
}

// wholeOf is the stored tensor of a part or a plane, and any other node itself.
func wholeOf(node *model.Node) *model.Node {
	if stored := node.Enclosing(model.KindTensor); stored != nil {
		return stored
	}
	return node
}

// moduleOf finds the captures of the module that a node is, or belongs to.
func (m *Model) moduleOf(node *model.Node) (address string, captures []*model.Node) {
	node = wholeOf(node)
	byModule := map[string][]*model.Node{}
	for _, capture := range m.Run().InOrder() {
		module := m.moduleAddress(capture)
		byModule[module] = append(byModule[module], capture)
	}
	switch {
	case isCaptured(node):
		address = m.moduleAddress(node)
	case node.Values == nil:
		address = strings.TrimSuffix(node.Address, "/")
	default:
		address = strings.TrimSuffix(path.Dir(node.Address), "/")
		// A bare parameter, such as a stack of experts, has a module's place in the tree and is none in the runtime.
		if outer := path.Dir(address); len(byModule[address]) == 0 && !m.hasModuleAt(address) {
			address = strings.TrimSuffix(outer, "/")
		}
	}
	// A runtime may run all the experts as one module, though the checkpoint stores them apart.
	if block, _, isInExpert := strings.Cut(address, "/expert/"); isInExpert && len(byModule[address]) == 0 {
		address = block + "/experts"
	}
	return address, byModule[address]
}

func (m *Model) hasModuleAt(address string) bool {
	for _, module := range m.Run().Head.Modules {
		if strings.TrimSuffix(m.Run().AddressOf(module.Name), "/") == address {
			return true
		}
	}
	return false
}

// ModuleRun tells what the open step recorded of the module that a node is, or belongs to.
func (m *Model) ModuleRun(ctx context.Context, node *model.Node) (api.ModuleRun, error) {
	report := api.ModuleRun{Captures: []api.CaptureFigure{}, Weights: []api.NodeLink{}}
	if err := m.needRun(); err != nil {
		return report, err
	}
	address, captures := m.moduleOf(node)
	if len(captures) == 0 {
		return report, nil
	}
	named := captures[0].Capture
	if isCaptured(node) {
		named = node.Capture
	}
	report.Name, report.Class = named.Module, named.Class
	weights := m.weightsOf(address, report.Name)
	for _, weight := range weights {
		label := lineup.Dotted(strings.TrimPrefix(weight.Address, address+"/"))
		report.Weights = append(report.Weights, api.NodeLink{Address: weight.Address, Label: label})
	}
	for _, capture := range captures {
		if capture.Capture.Module != report.Name {
			continue
		}
		figure, err := m.captureFigure(ctx, capture)
		if err != nil {
			return report, err
		}
		report.Captures = append(report.Captures, figure)
	}
	return report, nil
}

// parameterNamed finds the weight that the runtime knows by a name. The checkpoint may spell that otherwise, or store
// a stack's experts apart, and then there is none.
func (m *Model) parameterNamed(name string) *model.Node {
	if ran, found := m.Run().Parameters().Find(name); found {
		name = ran.Address
	}
	if node, found := m.Graph.Find(name); found && node.Values != nil && node.Capture == nil {
		return node
	}
	return nil
}

func parameterName(module, part string) string { return strings.TrimPrefix(module+"."+part, ".") }

// weightsOf lists a module's own parameters. One that is tied has no name there, and is found by its address.
func (m *Model) weightsOf(address, module string) (weights []*model.Node) {
	for _, parameter := range m.Run().Head.Parameters {
		if owner := parameter.Name[:max(strings.LastIndex(parameter.Name, "."), 0)]; owner != module {
			continue
		}
		if weight := m.parameterNamed(parameter.Name); weight != nil {
			weights = append(weights, weight)
		}
	}
	if tied := m.parameterNamed(address + "/weight"); len(weights) == 0 && tied != nil {
		return []*model.Node{tied}
	}
	return weights
}

func (m *Model) captureFigure(ctx context.Context, node *model.Node) (api.CaptureFigure, error) {
	capture := m.Run().CaptureOf(node)
	summary := capture.Summary()
	label := strings.TrimPrefix(trace.NameOf(capture), capture.Module+".")
	figure := api.CaptureFigure{Address: node.Address, Label: label, NaN: summary.NaN, Inf: summary.Inf}
	if summary.Finite == 0 {
		return figure, nil
	}
	rms := math.Sqrt(summary.SumSquares / float64(summary.Finite))
	figure.RMS, figure.AbsMax = ifFinite(rms), ifFinite(summary.AbsMax())
	if capture.Kind != tmrun.ParamGrad {
		return figure, nil
	}
	weight := m.parameterNamed(parameterName(capture.Module, capture.Part))
	isAtHand := weight != nil && requireValues(weight) == nil && !isLongToRead(weight)
	if !isAtHand {
		return figure, nil
	}
	if _, err := m.profile(ctx, weight, nil); err != nil {
		return figure, err
	}
	declared, _ := metric.Find("rms")
	if own := declared.Of(m.Subject(weight)); own.Defined {
		figure.Ratio = ifFinite(rms / own.Number)
	}
	return figure, nil
}
