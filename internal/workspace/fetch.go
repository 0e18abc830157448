package workspace

import (
	"context"
	"errors"
	"slices"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// UnaskedDownload is the most that a command downloads without the user's consent.
const UnaskedDownload = 2 << 30

// ErrRemote is wrapped by the error for values that only an explicit fetch may bring.
var ErrRemote = errors.New("the values are remote")

func isRemote(node *model.Node) bool { return node.Tensor.Cost().Remote > 0 }

// requireValues stands before every read that the user has not asked to pay for.
func requireValues(node *model.Node) error {
	if node.Values == nil {
		return fault.New(node.Path, "a whole %s has no values of its own", node.Kind).WithCure("name one of its tensors")
	}
	if remote := node.Tensor.Cost().Remote; remote > 0 {
		return fault.New(node.Path, "%s of it are not on this machine yet", humanize.IBytes(uint64(remote))).
			WithCure("fetch the tensor first").Wrapping(ErrRemote)
	}
	return tensor.WhyUnreadable(node.Tensor)
}

// RemoteBytes is what reading the nodes would download.
func RemoteBytes(nodes []*model.Node) int64 {
	var bytes int64
	for _, node := range nodes {
		bytes += node.Tensor.Cost().Remote
	}
	return bytes
}

// Fetch brings all the values at or under a node onto this machine, and indexes them.
func (m *Model) Fetch(ctx context.Context, node *model.Node) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.lifetime, cancel)()
	if node.Values == nil {
		ctx = schedule.WithPriority(ctx, schedule.Analysis)
	}
	nodes := readable(node.ValuesUnder())
	if err := m.download(ctx, nodes); err != nil {
		return err
	}
	if err := m.measureLocal(ctx, withParts(nodes)); err != nil {
		return err
	}
	return m.indexLocal(ctx, m.Unindexed(withParts(nodes)))
}

// download takes files whole when the whole model is wanted, so that they are checked and shared with other tools.
func (m *Model) download(ctx context.Context, nodes []*model.Node) error {
	bytes := RemoteBytes(nodes)
	if bytes == 0 {
		return nil
	}
	if err := m.spendOnDownload(ctx, bytes); err != nil {
		return err
	}
	files := m.wholeFiles(nodes)
	err := m.transfer(ctx, len(files), func(ctx context.Context, i int) error {
		return files[i].Fetch(ctx, storage.Span{Length: files[i].Size()})
	})
	if err != nil {
		return err
	}
	return m.transfer(ctx, len(nodes), func(ctx context.Context, i int) error { return nodes[i].Tensor.Fetch(ctx) })
}

// refetching lets work outlive the loss of the values that were downloaded for it: the cache may be pruned meanwhile,
// or prove damaged.
func (m *Model) refetching(ctx context.Context, node *model.Node, work func() error) error {
	const mostRefetches = 5
	err := work()
	for tries := 0; errors.Is(err, ErrRemote) && tries < mostRefetches; tries++ {
		if err = m.download(ctx, []*model.Node{node}); err == nil {
			err = work()
		}
	}
	return err
}

// transfer leaves one download free for whatever the user selects meanwhile.
func (m *Model) transfer(ctx context.Context, count int, fetch func(ctx context.Context, i int) error) error {
	return schedule.ForEach(ctx, schedule.Transfers-1, count, func(ctx context.Context, i int) error {
		return m.workspace.scheduler.Transfer(ctx, func() error { return fetch(ctx, i) })
	})
}

// wholeFiles lists the model's files if the nodes leave out none of their remote bytes, and otherwise none.
func (m *Model) wholeFiles(nodes []*model.Node) []storage.File {
	if m.pair != nil {
		return m.wholeFilesOfSides(nodes)
	}
	if m.morphing != nil {
		return m.wholeFilesOfInputs(nodes)
	}
	wanted := map[*model.Node]bool{}
	for _, node := range nodes {
		wanted[node] = true
	}
	if slices.ContainsFunc(m.Graph.Tensors(), func(node *model.Node) bool { return !wanted[node] && isRemote(node) }) {
		return nil
	}
	return slices.Concat(m.Weights, m.Companions)
}
