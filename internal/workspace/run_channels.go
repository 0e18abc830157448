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
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/trace/channels"
	"tensormorph/internal/trace/routing"
)

const listedChannels = 5

// forwardKinds gives the activation that each kind is, or is the gradient of.
var forwardKinds = map[tmrun.Kind]tmrun.Kind{
	tmrun.Input: tmrun.Input, tmrun.InputGrad: tmrun.Input, tmrun.Output: tmrun.Output, tmrun.OutputGrad: tmrun.Output,
}

func (m *Model) needActivation(node *model.Node) error {
	if err := m.needRun(); err != nil {
		return err
	}
	if !isCaptured(node) || forwardKinds[tmrun.Kind(node.Capture.Kind)] == "" {
		return fault.New(node.Path, "only an activation has channels").WithCure("name a module's input or output")
	}
	return nil
}

func (m *Model) channelsOf(ctx context.Context, node *model.Node) ([]channels.Channel, error) {
	return channels.Measure(ctx, m.workspace.analyses.Scheduler, node.Tensor)
}

// peakOf is nil for a channel whose values were not kept.
func peakOf(node *model.Node, channel channels.Channel) *api.Cell {
	if channel.Peak < 0 {
		return nil
	}
	matrix, row, col := node.Layout.Cell(channel.Peak*node.Layout.Cols + channel.Index)
	return &api.Cell{Matrix: matrix, Row: row, Col: col}
}

// HotChannels lists the channels of an activation that reach furthest.
func (m *Model) HotChannels(ctx context.Context, node *model.Node) (api.HotChannels, error) {
	if err := m.needActivation(node); err != nil {
		return api.HotChannels{}, err
	}
	all, err := m.channelsOf(ctx, node)
	hottest, median := channels.Hottest(all, listedChannels)
	report := api.HotChannels{Channels: []api.HotChannel{}, Median: median}
	for _, each := range hottest {
		report.Channels = append(report.Channels, api.HotChannel{
			Channel: each.Index, AbsMax: each.AbsMax, RMS: each.RMS, NonFinite: each.NonFinite, Peak: peakOf(node, each),
		})
	}
	return report, err
}

// passAround gives the step's activations, and the place of the one that a node is, or is the gradient of. Of a
// module's inputs and outputs only the first counts, since the others are masks and positions.
func (m *Model) passAround(node *model.Node) (pass *channels.Pass, at int) {
	var activations []channels.Activation
	wanted := node.Capture
	at = -1
	for _, each := range m.Run().InOrder() {
		c := each.Capture
		kind := tmrun.Kind(c.Kind)
		isWanted := c.Module == wanted.Module && c.Call == wanted.Call && c.Part == wanted.Part &&
			kind == forwardKinds[tmrun.Kind(wanted.Kind)]
		if isWanted {
			at = len(activations)
		}
		if isWanted || (c.Part == "" && forwardKinds[kind] == kind) {
			activations = append(activations, channels.Activation{
				Node: each, Module: m.moduleAddress(each), Class: c.Class, IsOutput: kind == tmrun.Output,
			})
		}
	}
	return channels.NewPass(m.Graph, activations), at
}

// Wiring finds the weights that make a channel of an activation, and those that read it.
func (m *Model) Wiring(ctx context.Context, node *model.Node, request api.WiringRequest) (api.Wiring, error) {
	wiring := api.Wiring{Channel: request.Channel, Makers: []api.WeightLine{}, Readers: []api.WeightLine{}}
	if err := m.needActivation(node); err != nil {
		return wiring, err
	}
	var err error
	if wiring.At, err = m.placeInChannel(ctx, node, request); err != nil {
		return wiring, err
	}
	pass, at := m.passAround(node)
	if at < 0 {
		return wiring, nil
	}
	place := channelPlace{channel: request.Channel, rows: node.Layout.Matrices * node.Layout.Rows, row: -1}
	if wiring.At != nil {
		place.row = wiring.At.Matrix*node.Layout.Rows + wiring.At.Row
	}
	if pass.Chosen, err = m.chosenAt(ctx, place); err != nil {
		return wiring, err
	}
	direct, terms := pass.Makers(at, request.Channel)
	for _, makers := range [][]channels.Maker{direct, terms} {
		lines, err := m.rankMakers(ctx, makers, place)
		if err != nil {
			return wiring, err
		}
		wiring.Makers = append(wiring.Makers, lines...)
	}
	for _, line := range pass.Readers(at, request.Channel) {
		wiring.Readers = append(wiring.Readers, weightLine(line))
	}
	return wiring, nil
}

// channelPlace is a channel of an activation with so many rows, and one of those rows, or −1.
type channelPlace struct{ channel, rows, row int64 }

func (m *Model) placeInChannel(ctx context.Context, node *model.Node, request api.WiringRequest) (*api.Cell, error) {
	layout, cell := node.Layout, request.Cell
	switch {
	case request.Channel < 0 || request.Channel >= layout.Cols:
		return nil, fault.New(node.Path, "it has no channel %d", request.Channel).WithCure("name one from 0 to %d", layout.Cols-1)
	case tensor.RecordOf(node.Tensor) != nil:
		return nil, nil
	case cell == nil:
		all, err := m.channelsOf(ctx, node)
		if err != nil || len(all) == 0 {
			return nil, err
		}
		return peakOf(node, all[request.Channel]), nil
	case cell.Matrix < 0 || cell.Matrix >= layout.Matrices || cell.Row < 0 || cell.Row >= layout.Rows:
		return nil, fault.New(node.Path, "it has no such cell").WithCure("name one within its shape")
	}
	return &api.Cell{Matrix: cell.Matrix, Row: cell.Row, Col: request.Channel}, nil
}

// chosenAt gives the experts that each block chose for the place's token, or without one for any token of the step.
func (m *Model) chosenAt(ctx context.Context, place channelPlace) (func(block string) []int, error) {
	all, err := routing.DecisionsOf(ctx, m.Run().Step, nil)
	byBlock := map[string][]int{}
	for _, decisions := range all {
		block := strings.TrimSuffix(m.Run().AddressOf(decisions.Module), "/")
		if place.row >= 0 && int64(decisions.Rows) == place.rows {
			for _, choice := range heaviestFirst(decisions.Of(int(place.row))) {
				byBlock[block] = append(byBlock[block], choice.Expert)
			}
			continue
		}
		byBlock[block] = decisions.Used()
	}
	return func(block string) []int { return byBlock[block] }, err
}

// rankMakers puts the largest contribution first. Those that are unknown keep their order, at the end.
func (m *Model) rankMakers(ctx context.Context, makers []channels.Maker, place channelPlace) ([]api.WeightLine, error) {
	var lines []api.WeightLine
	var largest float64
	for _, maker := range makers {
		written, isKnown, err := m.contributionOf(ctx, maker.Output, place)
		if err != nil {
			return nil, err
		}
		for _, each := range maker.Lines {
			line := weightLine(each)
			if isKnown {
				line.Output, line.Share = maker.Output.Address, math.MaxFloat64
				line.Contribution = metric.Value{Defined: true, Number: written}.Text(metric.Plain)
				if stats.IsFinite(written) {
					line.Share = math.Abs(written)
				}
				if len(maker.Lines) > 1 {
					line.Contribution = "Σ " + line.Contribution
				}
			}
			lines, largest = append(lines, line), max(largest, line.Share)
		}
	}
	slices.SortStableFunc(lines, func(a, b api.WeightLine) int { return cmp.Compare(b.Share, a.Share) })
	for i := range lines {
		lines[i].Share /= cmp.Or(largest, 1)
	}
	return lines, nil
}

// contributionOf is an output's value at the place, or else its abs max in the channel.
func (m *Model) contributionOf(ctx context.Context, output *model.Node, place channelPlace) (value float64, isKnown bool, err error) {
	if output == nil {
		return 0, false, nil
	}
	// Position embeddings have one sequence, which serves the whole batch.
	rows := output.Layout.Matrices * output.Layout.Rows
	if place.row >= 0 && rows > 0 && place.rows%rows == 0 && tensor.RecordOf(output.Tensor) == nil {
		one := make([]float64, 1)
		err := output.Tensor.Read64(ctx, tensor.Run(place.row%rows*output.Layout.Cols+place.channel, 1), one)
		return one[0], true, err
	}
	all, err := m.channelsOf(ctx, output)
	if place.channel >= int64(len(all)) {
		return 0, false, err
	}
	return all[place.channel].AbsMax, true, nil
}

func weightLine(line channels.Line) api.WeightLine {
	layout := line.Weight.Layout
	described := api.WeightLine{
		Address: line.Weight.Address, Label: cmp.Or(lineup.Dotted(line.Module), "weight"),
		Line: numbered("column", line.Index), Region: api.Region{Col: line.Index, Rows: layout.Rows, Cols: 1},
	}
	switch {
	case len(line.Weight.Tensor.Shape()) == 1:
		described.Line = numbered("gain", line.Index)
	case line.Axis == 0:
		described.Line, described.Region = numbered("row", line.Index), api.Region{Row: line.Index, Rows: 1, Cols: layout.Cols}
	}
	return described
}
