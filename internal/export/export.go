// Package export writes tensors as .npy, CSV or safetensors, a few MiB at a time.
package export

import (
	"cmp"
	"context"
	"io"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// Format is a kind of file. It is also the file's extension.
type Format string

// The formats.
const (
	NPY         Format = "npy"
	CSV         Format = "csv"
	Safetensors Format = "safetensors"
)

// Formats lists them all.
var Formats = []Format{NPY, CSV, Safetensors}

// A step reads pieceValues values. Text and float64 together take at most pieceBytesPerValue for each.
const (
	pieceValues        = 1 << 18
	pieceBytesPerValue = 48
)

// Item is a tensor under the name that it is written as.
type Item struct {
	Name   string
	Tensor tensor.Tensor
}

// File is what an export will write.
type File struct {
	Parts  []Part
	header []byte
}

// Part is one tensor of a File.
type Part struct {
	Item
	// DType is the type that the values are written in.
	DType  tensor.DType
	encode encoder
	// isText says that the values take no fixed number of bytes.
	isText bool
}

// encoder gives the bytes of a run of a tensor's values.
type encoder func(ctx context.Context, run tensor.Region) ([]byte, error)

// Plan reads nothing. With stored, a computed tensor is written as the planes that it is made from, and a type that
// NumPy lacks as its bits. Otherwise both are written as values.
func Plan(format Format, items []Item, stored bool) (*File, error) {
	if stored {
		items = storedPlanes(items)
	}
	for _, item := range items {
		if err := tensor.WhyUnreadable(item.Tensor); err != nil {
			return nil, err
		}
	}
	switch {
	case !slices.Contains(Formats, format):
		return nil, fault.New(string(format), "no such format").WithCure("use npy, csv or safetensors")
	case format == Safetensors:
		return planSafetensors(items), nil
	case len(items) != 1:
		return nil, fault.New("", "this is %d tensors, and a .%s file holds one", len(items), format).
			WithCure("write a .safetensors file, or name one of them")
	case format == NPY:
		return planNPY(items[0], stored), nil
	}
	return planCSV(items[0]), nil
}

func storedPlanes(items []Item) []Item {
	var planes []Item
	for _, item := range items {
		if tensor.PlanesOf(item.Tensor) == nil {
			planes = append(planes, item)
		}
		for _, plane := range tensor.PlanesOf(item.Tensor) {
			if !plane.IsAspect {
				name := cmp.Or(plane.Name, item.Name+"."+plane.Role)
				planes = append(planes, storedPlanes([]Item{{name, plane.Tensor}})...)
			}
		}
	}
	// Tensors may share a plane, such as a table of codes.
	seen := map[string]bool{}
	return slices.DeleteFunc(planes, func(plane Item) bool {
		repeated := seen[plane.Name]
		seen[plane.Name] = true
		return repeated
	})
}

func planSafetensors(items []Item) *File {
	file := &File{}
	for _, item := range items {
		file.Parts = append(file.Parts, binaryPart(item, keptType(item.Tensor)))
	}
	// The widest types come first, so that every tensor is aligned for mapping.
	slices.SortStableFunc(file.Parts, func(a, b Part) int { return b.DType.Bits() - a.DType.Bits() })
	slots := make([]safetensors.Slot, len(file.Parts))
	for i, part := range file.Parts {
		slots[i] = part.slot()
	}
	// transformers refuses a file that does not name a framework.
	file.header = safetensors.Header(slots, map[string]string{"format": "pt"})
	return file
}

func (p Part) slot() safetensors.Slot {
	return safetensors.Slot{Name: p.Name, DType: p.DType, Shape: p.Tensor.Shape()}
}

// Values counts those of all the parts.
func (f *File) Values() (count int64) {
	for _, part := range f.Parts {
		count += part.Tensor.Shape().Count()
	}
	return count
}

// Size is the file's length in bytes. That of a text is a guess.
func (f *File) Size() (bytes int64, exact bool) {
	const usualCharacters = 12
	bytes = int64(len(f.header))
	for _, part := range f.Parts {
		if part.isText {
			return usualCharacters * f.Values(), false
		}
		bytes += part.slot().Bytes()
	}
	return bytes, true
}

// Write reads the values, which must be ready, and tells wrote how many each piece held.
func (f *File) Write(ctx context.Context, scheduler *schedule.Scheduler, out io.Writer, wrote func(values int64)) error {
	if _, err := out.Write(f.header); err != nil {
		return err
	}
	for _, part := range f.Parts {
		if err := part.write(ctx, scheduler, out, wrote); err != nil {
			return err
		}
	}
	return nil
}

// write encodes a piece on each core and then writes them, so that a slow reader of out holds up no step.
func (p Part) write(ctx context.Context, scheduler *schedule.Scheduler, out io.Writer, wrote func(int64)) error {
	count := p.Tensor.Shape().Count()
	batchValues := int64(scheduler.Workers()) * pieceValues
	for first := int64(0); first < count; first += batchValues {
		end := min(first+batchValues, count)
		var pieces [][]byte
		encode := func(i int) ([]byte, error) {
			start := first + int64(i)*pieceValues
			return p.encode(ctx, tensor.Run(start, min(pieceValues, end-start)))
		}
		keep := func(piece []byte) { pieces = append(pieces, piece) }
		steps := int(tensor.CeilDiv(end-first, pieceValues))
		if err := schedule.Fold(ctx, scheduler, steps, pieceValues*pieceBytesPerValue, encode, keep); err != nil {
			return err
		}
		for _, piece := range pieces {
			if _, err := out.Write(piece); err != nil {
				return err
			}
		}
		wrote(end - first)
	}
	return nil
}
