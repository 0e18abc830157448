package workspace

import (
	"context"
	"fmt"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/space"
)

const mostOpened = 1024

type layoutKey struct {
	name, options string
	// indexed is the number of profiles and analyses known, or 0 for a layout that needs none.
	indexed int
}

type layoutMemo = schedule.Memo[layoutKey, space.Layout]

// newLayoutMemo estimates a layout's size from the number of tensors that it places.
func newLayoutMemo(s *schedule.Scheduler, tensors int) *layoutMemo {
	const leastBytes, tensorBytes = 256 << 10, 512
	size := leastBytes + tensorBytes*int64(tensors)
	return schedule.NewMemo[layoutKey](s, "3D layouts", func(space.Layout) int64 { return size })
}

func (m *Model) layout(ctx context.Context, name string, options space.Options) (space.Layout, error) {
	kind, ok := sceneKinds()[name]
	if !ok {
		return nil, fault.New(name, "no such scene").WithCure("reload the page")
	}
	key := layoutKey{name: name, options: fmt.Sprintf("%q", options)}
	if kind.followsIndex {
		key.indexed = m.known.profileCount() + m.workspace.analyses.Cache.Computed()
	}
	return m.layouts.Do(ctx, key, func(ctx context.Context) (space.Layout, error) { return kind.build(m, ctx, options) })
}

// OpenSolids returns what each of some solids holds. One that is gone, as when a layout follows the index, holds nothing.
func (m *Model) OpenSolids(ctx context.Context, scene string, request api.SceneRequest) ([]api.Contents, error) {
	if len(request.IDs) > mostOpened {
		return nil, fault.New(scene, "%d solids are too many to open at once", len(request.IDs)).
			WithCure("ask for at most %d", mostOpened)
	}
	layout, err := m.layout(ctx, scene, request.Options)
	if err != nil {
		return nil, err
	}
	opened := make([]api.Contents, len(request.IDs))
	for i, id := range request.IDs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		contents, _ := layout.Open(id)
		opened[i] = api.Contents{
			Solids: m.withHealth(contents.Solids),
			Links:  append([]api.Link{}, contents.Links...),
			Signs:  append([]api.Sign{}, contents.Signs...),
		}
	}
	return opened, nil
}

// LocateSolid returns the solids from the top of a scene down to the one that shows a node best.
func (m *Model) LocateSolid(ctx context.Context, scene string, options space.Options, node *model.Node) ([]api.Solid, error) {
	layout, err := m.layout(ctx, scene, options)
	if err != nil {
		return nil, err
	}
	return m.withHealth(layout.Locate(node)), nil
}

// withHealth copies solids, since a layout may keep them, and gives those of nodes the health that is known now.
func (m *Model) withHealth(solids []api.Solid) []api.Solid {
	copies := append([]api.Solid{}, solids...)
	for i, solid := range copies {
		if node, ok := m.Graph.Find(solid.Address); ok && solid.Address != "" {
			copies[i].Health = m.known.healthOf(node)
		}
	}
	return copies
}
