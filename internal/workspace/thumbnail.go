package workspace

import (
	"context"
	"encoding/base64"
	"errors"
	"math/bits"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// overviewSide is the most blocks that an overview has along either axis.
const overviewSide = 16

// Thumbnails returns pieces of many heatmaps, in the order of the queries. It downloads nothing and starts no costly
// analysis, and a tensor that cannot be shown says why without failing the others.
func (m *Model) Thumbnails(ctx context.Context, queries []api.ThumbnailQuery) ([]api.Thumbnail, error) {
	if len(queries) > api.MostThumbnails {
		return nil, fault.New("", "%d thumbnails are too many for one request", len(queries)).
			WithCure("ask for them in several")
	}
	thumbnails := make([]api.Thumbnail, len(queries))
	width := m.workspace.scheduler.Workers()
	err := schedule.ForEach(ctx, width, len(queries), func(ctx context.Context, i int) (err error) {
		thumbnails[i], err = m.thumbnail(ctx, queries[i])
		return err
	})
	return thumbnails, err
}

func (m *Model) thumbnail(ctx context.Context, query api.ThumbnailQuery) (api.Thumbnail, error) {
	node, err := m.Node(query.Address)
	if err != nil {
		return api.Thumbnail{}, err
	}
	if node.Values == nil {
		return api.Thumbnail{}, requireValues(node)
	}
	thumbnail := api.Thumbnail{State: m.thumbnailState(node, query.MayRead)}
	key := query.Key
	if key == nil {
		key, thumbnail.Anatomy = overviewKey(node.Layout), anatomyOf(node)
	}
	if thumbnail.State != "ready" {
		return thumbnail, nil
	}
	place := PatchPlace{Matrix: query.Matrix, RowLevel: key.RowLevel, ColLevel: key.ColLevel, Y: key.Y, X: key.X}
	if _, inside := place.cells(node.Layout); !inside {
		return api.Thumbnail{}, outside(node)
	}
	patch, err := m.Patch(ctx, node, place)
	if errors.Is(err, ErrRemote) {
		thumbnail.State = "remote" // finer than its index
		return thumbnail, nil
	}
	if err != nil {
		// The tensor's own views say what went wrong with the read.
		thumbnail.State = "unreadable"
		return thumbnail, ctx.Err()
	}
	thumbnail.Key, thumbnail.Patch = *key, base64.StdEncoding.EncodeToString(patch)
	return thumbnail, nil
}

func (m *Model) thumbnailState(node *model.Node, mayRead bool) string {
	if tensor.WhyUntiled(node.Tensor) != nil {
		return "unreadable"
	}
	switch pending := m.pendingPasses(node); {
	case node.Tensor.Shape().Count() == 0:
		return "empty"
	case isRemote(node) && m.recall(node) == nil:
		return "remote"
	case pending != nil && pending.Costly:
		return "pending"
	case !mayRead && m.recall(node) == nil:
		return "unindexed"
	}
	return "ready"
}

func overviewKey(layout tensor.Layout) *api.PatchKey {
	levelOf := func(length int64) int {
		return max(index.FinestLevel(layout), bits.Len64(uint64(max(length-1, 0)/overviewSide)))
	}
	return &api.PatchKey{RowLevel: levelOf(layout.Rows), ColLevel: levelOf(layout.Cols)}
}

func anatomyOf(node *model.Node) *api.Anatomy {
	detail := tensorDetail(node)
	anatomy := &api.Anatomy{
		Address:    node.Address,
		Path:       node.Path,
		Shape:      append([]int64{}, node.Tensor.Shape()...),
		Buffer:     node.IsState(),
		Layout:     detail.Layout,
		IndexLevel: detail.IndexLevel,
		Axes:       detail.Axes,
		Grouping:   groupingOf(node),
		IsChange:   detail.Change != nil,
	}
	if node.IsSide() {
		anatomy.SideOf = node.Parent.Address
	}
	return anatomy
}
