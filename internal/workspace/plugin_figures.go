package workspace

import (
	"context"
	"errors"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/plugin/metrics"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// Metrics is the whole table of figures, with the rows that plugins add.
func (w *Workspace) Metrics() metric.Table { return metric.With(w.plugged.Rows()) }

// PluginRows are the rows that the installed plugins add. It needs no workspace, and runs no plugin.
func (s *Settings) PluginRows() metric.Table { return metrics.RowsOf(s.InstalledPlugins().Plugins()) }

func (w *Workspace) pluginShadings() (list []api.Shading) {
	for _, shading := range w.plugged.Shadings() {
		list = append(list, api.Shading(shading))
	}
	return list
}

// pluggedSubject looks a figure up only when it is asked for, since a view may gather a subject for every tensor.
type pluggedSubject struct {
	model   *Model
	members []*model.Node
}

// pluggedOf is nil without plugins' rows.
func (m *Model) pluggedOf(members []*model.Node) metric.Plugged {
	if len(m.workspace.plugged.Rows()) == 0 {
		return nil
	}
	return pluggedSubject{m, members}
}

func (s pluggedSubject) Rows() metric.Table { return s.model.workspace.plugged.Rows() }

// Figure leaves out buffers and tied copies beside weights, as the built-in figures do.
func (s pluggedSubject) Figure(id string) metric.Value {
	hasWeights := slices.ContainsFunc(s.members, (*model.Node).IsWeight)
	var counted []tensor.Matrix
	for _, member := range s.members {
		if member.IsWeight() || !hasWeights {
			counted = append(counted, member.Matrix(0))
		}
	}
	return s.model.workspace.plugged.OfGroup(s.model.lifetime, id, counted)
}

// Unplugged returns those of the nodes that can be read and that some plugin has yet to measure.
func (m *Model) Unplugged(nodes []*model.Node) []*model.Node {
	if len(m.workspace.plugged.Rows()) == 0 {
		return nil
	}
	return slices.DeleteFunc(readable(nodes), func(node *model.Node) bool { return !m.workspace.plugged.Lacks(node.Matrix(0)) })
}

// pluginStanding lists the nodes that lack one row's figure, and what reading them takes.
func (m *Model) pluginStanding(id string, nodes []*model.Node) (lacking []*model.Node, cost tql.Cost) {
	lacking = slices.DeleteFunc(readable(nodes), func(node *model.Node) bool {
		_, found := m.workspace.plugged.Recall(id, node.Matrix(0))
		return found
	})
	cost = costOfReading(lacking...)
	for _, node := range localOnes(lacking) {
		cost.Scan += node.Bytes
	}
	return lacking, cost
}

func (m *Model) plugOne(ctx context.Context, node *model.Node, advance func(values int64)) error {
	if len(m.Unplugged([]*model.Node{node})) == 0 {
		return nil
	}
	if err := m.ready(ctx, node); err != nil {
		return err
	}
	defer m.pluginPasses.Add(1)
	return m.workspace.plugged.MeasureAll(ctx, node.Matrix(0), advance)
}

func (m *Model) pluginLabel() string { return "Plugins' figures of " + m.Label }

// plugLocal downloads nothing.
func (m *Model) plugLocal(ctx context.Context, nodes []*model.Node) error {
	return m.scanEach(ctx, m.pluginLabel(), localOnes(m.Unplugged(nodes)), m.plugOne)
}

// Plug makes the plugins' figures of the nodes known, downloading whatever that takes.
func (m *Model) Plug(ctx context.Context, nodes []*model.Node) error {
	return m.scanAnywhere(ctx, m.pluginLabel(), m.Unplugged(nodes), m.plugOne)
}

// IndexAndPlug is Index, and also takes the plugins' figures where that needs no further download.
func (m *Model) IndexAndPlug(ctx context.Context, nodes []*model.Node) error {
	pass := m.indexOne
	if m.shouldStream(m.Unindexed(nodes)) { // the values will be gone afterwards
		pass = func(ctx context.Context, node *model.Node, advance func(int64)) error {
			if err := m.indexOne(ctx, node, advance); err != nil {
				return err
			}
			return m.plugOne(ctx, node, func(int64) {})
		}
	}
	if err := m.scanAnywhere(ctx, "Indexing "+m.Label, m.Unindexed(nodes), pass); err != nil {
		return err
	}
	return m.plugLocal(ctx, nodes)
}

// PluginFigures measures a local tensor if need be, apart from Figures, so that no plugin delays the built-in ones.
func (m *Model) PluginFigures(ctx context.Context, node *model.Node) ([]api.Figure, error) {
	if node.Values != nil && !m.costOfPreparing(node).ComputesMuch() {
		if err := m.plugOne(ctx, node, func(int64) {}); err != nil && !errors.Is(err, ErrRemote) {
			return nil, err
		}
	}
	return append([]api.Figure{}, figuresOf(m.Subject(node), metric.Plugin)...), nil
}
