package workspace

import (
	"context"
	"slices"

	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// recall returns a node's profile if this run or an earlier one has built it, and otherwise nil. It reads no values.
func (m *Model) recall(node *model.Node) *stats.Profile {
	if profile := m.known.profileOf(node); profile != nil {
		return profile
	}
	profile, found := m.workspace.index.Lookup(node.Tensor, node.Layout)
	if !found {
		return nil
	}
	m.known.learn(node, &profile)
	return &profile
}

// profile indexes a node if need be, but never over the network.
func (m *Model) profile(ctx context.Context, node *model.Node, advance func(values int64)) (*stats.Profile, error) {
	if profile := m.recall(node); profile != nil {
		return profile, nil
	}
	if err := m.ready(ctx, node); err != nil {
		return nil, err
	}
	var profile stats.Profile
	var err error
	if isLongToRead(node) {
		profile, err = m.indexAsJob(ctx, node)
	} else {
		profile, err = m.workspace.index.Build(ctx, node.Tensor, node.Layout, advance)
	}
	if err != nil {
		return nil, err
	}
	m.known.learn(node, &profile)
	return &profile, nil
}

// Unindexed returns those of the nodes that can be read and have no profile yet.
func (m *Model) Unindexed(nodes []*model.Node) []*model.Node {
	return slices.DeleteFunc(readable(nodes), func(node *model.Node) bool { return m.recall(node) != nil })
}

func readable(nodes []*model.Node) []*model.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool {
		return tensor.WhyUnreadable(node.Tensor) != nil
	})
}

// Index builds the profiles of the nodes that lack one, downloading whatever that takes.
func (m *Model) Index(ctx context.Context, nodes []*model.Node) error {
	return m.scanAnywhere(ctx, "Indexing "+m.Label, m.Unindexed(nodes), m.indexOne)
}

func (m *Model) indexLocal(ctx context.Context, nodes []*model.Node) error {
	return m.scanEach(ctx, "Indexing "+m.Label, nodes, m.indexOne)
}

func (m *Model) indexOne(ctx context.Context, node *model.Node, advance func(values int64)) error {
	_, err := m.profile(ctx, node, advance)
	return err
}

// scan is one pass over a node's values, which tells advance how many more it has read.
type scan func(ctx context.Context, node *model.Node, advance func(values int64)) error

// scanEach shows the passes over all the nodes as one task.
func (m *Model) scanEach(ctx context.Context, label string, nodes []*model.Node, pass scan) error {
	if len(nodes) == 0 {
		return nil
	}
	var bytes int64
	for _, node := range nodes {
		bytes += node.Bytes
	}
	task := m.workspace.board.Begin(label, bytes)
	defer task.End()
	defer m.workspace.holdSaves()()
	// One more than there are cores keeps them busy while a finished tensor is saved.
	width := m.workspace.scheduler.Workers() + 1
	return schedule.ForEach(ctx, width, len(nodes), func(ctx context.Context, i int) error {
		bytesPerValue := float64(nodes[i].Bytes) / float64(max(1, nodes[i].Tensor.Shape().Count()))
		return pass(ctx, nodes[i], func(values int64) { task.Add(int64(float64(values) * bytesPerValue)) })
	})
}

// indexInBackground covers what is on this machine: the stored tensors, and then their parts. A comparison
// is measured first, since that is quicker and says more.
func (m *Model) indexInBackground() {
	m.background.Do(func() {
		m.working.Go(func() {
			ctx, job := m.workspace.BeginJob(schedule.WithPriority(m.listed, schedule.Background), "Indexing "+m.Label, m.ID())
			defer job.End()
			if !m.rest(ctx) {
				return
			}
			all := slices.DeleteFunc(withParts(m.Graph.Tensors()), m.awaitsCostlyPass)
			err := m.measureLocal(ctx, localOnes(m.Unmeasured(all)))
			if err == nil {
				err = m.measureLocalLosses(ctx, localOnes(m.lackingLoss(all)))
			}
			if err == nil {
				err = m.indexLocal(ctx, localOnes(m.Unindexed(all)))
			}
			if err == nil {
				err = m.plugLocal(ctx, all)
			}
			if err == nil {
				err = m.workspace.CacheProblem()
			}
			m.known.setBackgroundProblem(m.explainCancelledIndex(ctx, err))
		})
	})
}

func withParts(tensors []*model.Node) []*model.Node {
	all := slices.Clone(tensors)
	for _, node := range tensors {
		node.Walk(func(under *model.Node) bool {
			if under.Kind == model.KindPart {
				all = append(all, under)
			}
			return true
		})
	}
	return all
}

// IndexFolders lists where the index of the model's tensors lies.
func (m *Model) IndexFolders() []string {
	folders := []string{}
	seen := map[string]bool{}
	for _, node := range readable(m.Graph.Tensors()) {
		if folder := m.workspace.index.Folder(node.Tensor); !seen[folder] && node.Tensor.Shape().Count() > 0 {
			seen[folder] = true
			folders = append(folders, folder)
		}
	}
	return folders
}
