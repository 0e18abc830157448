package placement

import (
	"container/list"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/tensor"
)

// resident is a piece on a device.
type resident struct {
	name   compute.Name
	box    tensor.Box
	handle accelerator.Handle
	bytes  int64
	place  *list.Element
}

// covers reports whether a box can be a view of the resident.
func (r *resident) covers(box tensor.Box) bool {
	row, col := box.Row-r.box.Row, box.Col-r.box.Col
	return row >= 0 && col >= 0 && row+box.Rows <= r.box.Rows && col+box.Cols <= r.box.Cols &&
		col%accelerator.ColumnAlignment == 0
}

func (r *resident) view(box tensor.Box) accelerator.View {
	return accelerator.View{
		Block: r.handle, Row: int(box.Row - r.box.Row), Col: int(box.Col - r.box.Col), Rows: int(box.Rows), Cols: int(box.Cols),
	}
}

// shelf lists what one device holds. The zero shelf is empty.
type shelf struct {
	byName map[compute.Name][]*resident
	byUse  list.List // the latest first
	bytes  int64
	// dropped are off the shelf, and for whoever has the device's turn to free.
	dropped []accelerator.Handle
}

// find returns a resident that has the piece, or nil.
func (s *shelf) find(piece Piece) *resident {
	if piece.isPassing() {
		return nil
	}
	for _, held := range s.byName[piece.Name()] {
		if held.covers(piece.Box) {
			return held
		}
	}
	return nil
}

func (s *shelf) add(piece Piece, handle accelerator.Handle) *resident {
	if s.byName == nil {
		s.byName = map[compute.Name][]*resident{}
	}
	held := &resident{name: piece.Name(), box: piece.Box, handle: handle, bytes: piece.bytes()}
	held.place = s.byUse.PushFront(held)
	s.byName[held.name] = append(s.byName[held.name], held)
	s.bytes += held.bytes
	return held
}

func (s *shelf) drop(held *resident) {
	s.byName[held.name] = slices.DeleteFunc(s.byName[held.name], func(other *resident) bool { return other == held })
	if len(s.byName[held.name]) == 0 {
		delete(s.byName, held.name)
	}
	s.byUse.Remove(held.place)
	s.bytes -= held.bytes
	s.dropped = append(s.dropped, held.handle)
}

// shrink drops what was used longest ago, until at most that many bytes are left or only those in use.
func (s *shelf) shrink(bytes int64, inUse []*resident) {
	for place := s.byUse.Back(); place != nil && s.bytes > bytes; {
		held := place.Value.(*resident)
		place = place.Prev()
		if !slices.Contains(inUse, held) {
			s.drop(held)
		}
	}
}

func (s *shelf) dropNamed(unwanted func(compute.Name) bool) {
	for name, residents := range s.byName {
		if unwanted(name) {
			for _, held := range slices.Clone(residents) {
				s.drop(held)
			}
		}
	}
}
