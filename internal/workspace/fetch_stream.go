package workspace

import (
	"cmp"
	"context"
	"strings"

	"golang.org/x/sync/semaphore"

	"tensormorph/internal/model"
	"tensormorph/internal/morph/materialise"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage/remote"
)

const (
	// streamWindow is what a stream has on the disk at once, unless one tensor is larger.
	streamWindow = 1 << 30
	// streamWidth tensors are under way at once, so that small ones keep every connection busy.
	streamWidth = 16
)

// scanAnywhere is scanEach for nodes that may be remote, whose cost the user has seen.
func (m *Model) scanAnywhere(ctx context.Context, label string, nodes []*model.Node, pass scan) error {
	if m.shouldStream(nodes) {
		return m.stream(ctx, label, nodes, pass)
	}
	if err := m.download(ctx, nodes); err != nil {
		return err
	}
	return m.scanEach(ctx, label, nodes, func(ctx context.Context, node *model.Node, advance func(values int64)) error {
		return m.refetching(ctx, node, func() error { return pass(ctx, node, advance) })
	})
}

// shouldStream keeps a large model from the Hub if it fits with ease, since other programs share that cache.
func (m *Model) shouldStream(nodes []*model.Node) bool {
	bytes, settings := RemoteBytes(nodes), m.workspace.settings
	if bytes <= cmp.Or(settings.KeptDownload, UnaskedDownload) {
		return false
	}
	if strings.Contains(m.Ref, "://") {
		return true
	}
	for _, folder := range []string{settings.Hub.CacheDir, m.workspace.cache.Writable} {
		if free, known := materialise.FreeSpace(folder); known && bytes > free/2 {
			return true
		}
	}
	return false
}

// stream fetches each stored tensor, makes the passes over it and its parts, and deletes what it fetched.
func (m *Model) stream(ctx context.Context, label string, nodes []*model.Node, pass scan) error {
	if err := m.spendOnDownload(ctx, RemoteBytes(nodes)); err != nil {
		return err
	}
	var bytes int64
	for _, node := range nodes {
		bytes += node.Bytes
	}
	task := m.workspace.board.Begin(label, bytes)
	defer task.End()
	groups, window := byStoredTensor(nodes), semaphore.NewWeighted(streamWindow)
	return schedule.ForEach(ctx, streamWidth, len(groups), func(ctx context.Context, i int) error {
		room := min(groups[i][0].StoredTensor().Tensor.Cost().Remote, streamWindow)
		if err := window.Acquire(ctx, room); err != nil {
			return err
		}
		defer window.Release(room)
		leased, end := remote.Lease(ctx)
		defer end()
		for _, node := range groups[i] {
			if err := node.Tensor.Fetch(leased); err != nil {
				return err
			}
			if err := pass(ctx, node, func(int64) {}); err != nil {
				return err
			}
			task.Add(node.Bytes)
		}
		return nil
	})
}

// byStoredTensor puts a tensor and its parts together, in the order in which they first appear.
func byStoredTensor(nodes []*model.Node) (groups [][]*model.Node) {
	places := map[*model.Node]int{}
	for _, node := range nodes {
		stored := node.StoredTensor()
		if _, seen := places[stored]; !seen {
			places[stored], groups = len(groups), append(groups, nil)
		}
		groups[places[stored]] = append(groups[places[stored]], node)
	}
	return groups
}

// measureWithLoss takes all the figures that a diff has of a node while its values are here.
func (m *Model) measureWithLoss(ctx context.Context, node *model.Node, advance func(values int64)) error {
	if err := m.measureOne(ctx, node, advance); err != nil {
		return err
	}
	return m.measureLoss(ctx, node, func(int64) {})
}
