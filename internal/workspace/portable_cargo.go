package workspace

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/compare/quantloss"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/ledger"
	"tensormorph/internal/model"
	"tensormorph/internal/portable"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// cargo is figures that one machine can work out for another.
type cargo interface {
	IsBuilt() bool
	Build(ctx context.Context, advance func(values int64)) error
	Export(ctx context.Context) (ledger.Parcel, error)
	// Check must pass before Import.
	Check(parcel ledger.Parcel) error
	Import(ctx context.Context, parcel ledger.Parcel) error
}

// item is cargo of one matrix, or of a whole tensor.
type item struct {
	cargo
	node   *model.Node
	matrix int64 // or wholeTensor
}

const wholeTensor = -1

// keyInPart can go by the address, since a part is used only for the very plan that it was made from.
func (i item) keyInPart() ledger.Key { return xxh3.HashString128Seed(i.node.Address, uint64(i.matrix)) }

func (i item) asMatrix() tensor.Matrix {
	return i.node.Matrix(i.matrix)
}

// read returns the item's parcel from a file, checked.
func (i item) read(ctx context.Context, from *portable.Reader, k ledger.Key) (ledger.Parcel, error) {
	parcel, err := from.Parcel(ctx, k, portable.Room(i.node.Layout))
	if err == nil && i.Check(parcel) != nil {
		err = portable.ErrDamaged
	}
	return parcel, err
}

func (p *partPlan) itemsOf(s portion) (items []item) {
	p.eachMatrix(s, func(node *model.Node, matrix int64) {
		one := item{node: node, matrix: matrix}
		if p.pair == nil {
			one.cargo = p.workspace.index.EntryOf(one.asMatrix())
		} else {
			operands, _ := p.pair.OperandsOf(node)
			one.cargo = p.workspace.pairs.EntryOf(operands, matrix)
		}
		items = append(items, one)
	})
	if p.hasFindings(s.node) {
		items = append(items, item{findingsCargo{p.Model, s.node}, s.node, wholeTensor})
	}
	return items
}

func (p *partPlan) eachItem(share []portion, visit func(item) error) error {
	for _, s := range share {
		for _, one := range p.itemsOf(s) {
			if err := visit(one); err != nil {
				return err
			}
		}
	}
	return nil
}

// build works out what this machine lacks of a share, once allow has agreed. It counts the weights that it read.
func (p *partPlan) build(
	ctx context.Context, label string, share []portion, allow func(tql.Cost) error,
) (tensors int, read int64, err error) {
	var due []*model.Node
	portions := map[*model.Node]portion{}
	for _, s := range share {
		if !slices.ContainsFunc(p.itemsOf(s), func(one item) bool { return !one.IsBuilt() }) {
			continue
		}
		node, err := s.asNode()
		if err != nil {
			return 0, 0, err
		}
		due, portions[node], read = append(due, node), s, read+node.Bytes
	}
	if err := allow(tql.Cost{Download: RemoteBytes(due)}); err != nil {
		return 0, 0, err
	}
	return len(due), read, p.scanAnywhere(ctx, label, due, func(ctx context.Context, node *model.Node, advance func(int64)) error {
		return p.buildPortion(ctx, portions[node], advance)
	})
}

func (p *partPlan) buildPortion(ctx context.Context, s portion, advance func(values int64)) error {
	if err := tensor.Prepare(ctx, s.node.Tensor); err != nil {
		return err
	}
	items := p.itemsOf(s)
	return schedule.ForEach(ctx, p.workspace.scheduler.Workers(), len(items), func(ctx context.Context, i int) error {
		switch one := items[i]; {
		case one.IsBuilt():
			return nil
		case one.node == s.node:
			return one.Build(ctx, advance)
		default:
			return one.Build(ctx, func(int64) {}) // a part's values are counted with its whole's
		}
	})
}

// hasFindings is true of a change of type, for whose report more is read than for its sums.
func (p *partPlan) hasFindings(node *model.Node) bool {
	if p.pair == nil {
		return false
	}
	operands, _ := p.pair.OperandsOf(node)
	return operands.A.DType() != operands.B.DType()
}

// findings are what a diff reads of a tensor beyond its sums. Either may be nil.
type findings struct {
	Glance *verdict.Verdict
	Loss   *quantloss.Loss
}

type findingsCargo struct {
	*Model
	node *model.Node
}

func (f findingsCargo) IsBuilt() bool {
	if f.recallPair(f.node) == nil || len(f.lackingLoss([]*model.Node{f.node})) > 0 {
		return false
	}
	judged, _ := f.known.verdictOf(f.node)
	return !judged.Kind.MeritsGlance() || !judged.Provisional || verdict.Glanced(f.workspace.analyses, f.evidenceOf(f.node)) != nil
}

func (f findingsCargo) Build(ctx context.Context, _ func(int64)) error {
	if err := f.measureWithLoss(ctx, f.node, nil); err != nil {
		return err
	}
	return f.glance(ctx, []*model.Node{f.node})
}

func (f findingsCargo) Export(context.Context) (ledger.Parcel, error) {
	var frame bytes.Buffer
	found := findings{Glance: verdict.Glanced(f.workspace.analyses, f.evidenceOf(f.node)), Loss: f.recallLoss(f.node)}
	if err := gob.NewEncoder(&frame).Encode(found); err != nil {
		return ledger.Parcel{}, fmt.Errorf("encoding the findings of %s: %w", f.node.Path, err)
	}
	return ledger.Parcel{Frames: [][]byte{frame.Bytes()}}, nil
}

func decodeFindings(parcel ledger.Parcel) (found findings, err error) {
	if len(parcel.Frames) != 1 {
		return found, portable.ErrDamaged
	}
	err = gob.NewDecoder(bytes.NewReader(parcel.Frames[0])).Decode(&found)
	return found, err
}

func (f findingsCargo) Check(parcel ledger.Parcel) error {
	_, err := decodeFindings(parcel)
	return err
}

func (f findingsCargo) Import(ctx context.Context, parcel ledger.Parcel) error {
	found, err := decodeFindings(parcel)
	if found.Glance != nil {
		err = errors.Join(err, verdict.KeepGlance(ctx, f.workspace.analyses, f.evidenceOf(f.node), *found.Glance))
	}
	if weights, isQuantised := f.quantisedWeights(f.node); isQuantised && found.Loss != nil {
		err = errors.Join(err, quantloss.Keep(ctx, f.workspace.analyses, weights, found.Loss))
	}
	return err
}

// holdSaves lets what a pass over many tensors saves gather into batches, until release is called.
func (w *Workspace) holdSaves() (release func()) {
	releaseIndex, releasePairs := w.index.Hold(), w.pairs.Hold()
	return func() {
		releaseIndex()
		releasePairs()
	}
}
