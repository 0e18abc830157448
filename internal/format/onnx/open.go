package onnx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// defectKind groups the faults of tensors, so that each kind is reported once.
type defectKind int

const (
	malformed defectKind = iota
	fileMissing
	fileRefused
	fileTooShort
	// The kinds from here on get no finding: the first has the file's own, and the second is no damage.
	cutOff
	undecoded
)

type defect struct {
	kind  defectKind
	fault *fault.Error
}

// opener turns records into tensors. It reads no values.
type opener struct {
	format.Source
	digest   string
	broken   *fault.Error
	external map[string]opened
}

type opened struct {
	file storage.File
	err  error
}

// openTensors gives each entry its Tensor. broken is why the file could not be parsed to its end, if it could not.
func openTensors(ctx context.Context, source format.Source, entries []*entry, broken *fault.Error) []format.Finding {
	o := &opener{Source: source, digest: digestOf(entries), broken: broken, external: map[string]opened{}}
	var firsts [cutOff]*format.Finding
	var counts [cutOff]int
	for _, e := range entries {
		var problem *defect
		if e.Tensor, problem = o.open(ctx, e.Name, e.record); problem == nil {
			continue
		}
		e.Tensor = unreadable(e.record, problem.fault)
		if problem.kind < cutOff {
			finding := &format.Finding{Severity: format.Damage, Fault: new(*problem.fault), Tensor: e.Name}
			if problem.kind == fileMissing {
				finding.Code = format.ShardMissing
			}
			firsts[problem.kind] = cmp.Or(firsts[problem.kind], finding)
			counts[problem.kind]++
		}
	}
	var findings []format.Finding
	for kind, first := range firsts {
		if counts[kind] > 1 {
			first.Fault.Cause += fmt.Sprintf(" (%d tensors are affected)", counts[kind])
		}
		if first != nil {
			findings = append(findings, *first)
		}
	}
	return findings
}

// digestOf stands for the header, which in this format is spread over the whole file.
func digestOf(entries []*entry) string {
	hash := xxh3.New()
	for _, e := range entries {
		r := e.record
		fmt.Fprintln(hash, e.Name, r.dataType, r.shape, r.raw, r.typed.hull, r.location, r.offset)
	}
	return fmt.Sprintf(":%016x", hash.Sum64())
}

func unreadable(r *record, why error) tensor.Tensor {
	d, shape := dataTypeOf(r.dataType), r.shape
	if !shape.Countable() {
		shape = tensor.Shape{0}
	}
	bytes := tensor.CeilDiv(shape.Count()*d.bits, 8)
	switch {
	case r.isSparse:
		bytes = 0
	case d.bits == 0 && r.raw != nil && !r.cut:
		bytes = r.raw.Length
	case d.bits == 0 && !r.cut:
		bytes = r.typed.bytes
	}
	return tensor.NewUnreadable(d.dtype, shape, bytes, why)
}

func (o *opener) malformed(name, cause string, args ...any) *defect {
	return &defect{malformed, fault.New(o.Name(), "tensor %q %s", name, fmt.Sprintf(cause, args...)).WithCure(exportAgain)}
}

func (o *opener) open(ctx context.Context, name string, r *record) (tensor.Tensor, *defect) {
	d := dataTypeOf(r.dataType)
	switch {
	case r.cut:
		return nil, &defect{cutOff, o.broken}
	case !r.shape.Countable():
		return nil, o.malformed(name, "has a shape that is negative or too large")
	case r.dataType == 0:
		return nil, o.malformed(name, "has no data type")
	case d.bits == 0 || r.isSegment:
		return nil, &defect{undecoded, whyUndecoded(name, r)}
	case r.isSparse:
		return o.openSparse(ctx, name, r)
	}
	isTyped := !r.isExternal && r.raw == nil
	size := tensor.CeilDiv(r.shape.Count()*d.bits, 8)
	if isTyped && d.bits == 6 {
		size = r.shape.Count()
	}
	dtype, shape := d.dtype, r.shape
	if !dtype.Decodable() {
		dtype, shape = tensor.U8, tensor.Shape{size}
	}
	var stored tensor.Tensor
	var problem *defect
	switch {
	case r.isExternal:
		stored, problem = o.openExternal(ctx, name, r, size, dtype, shape)
	case isTyped:
		stored, problem = o.openTyped(name, r, size, dtype, shape)
	case r.raw.Length != size:
		problem = o.wrongSize(name, r, r.raw.Length, size)
	default:
		stored = o.storedIn(o.File, r.raw.Offset, dtype, shape)
	}
	if problem != nil || dtype == d.dtype {
		return stored, problem
	}
	unpacked, err := d.unpack(stored, r.shape)
	if err != nil {
		return nil, o.malformed(name, "cannot be unpacked: %v", err)
	}
	return unpacked, nil
}

func (o *opener) storedIn(file storage.File, offset int64, dtype tensor.DType, shape tensor.Shape) *tensor.Stored {
	return tensor.NewStored(file, file.Identity()+o.digest, offset, dtype, shape)
}

func (o *opener) wrongSize(name string, r *record, have, want int64) *defect {
	return o.malformed(name, "has %s bytes, and %s values of %s take %s",
		humanize.Comma(have), r.shape, dataTypeOf(r.dataType).dtype, humanize.Comma(want))
}

func whyUndecoded(name string, r *record) *fault.Error {
	const usePython = "read it with onnx.numpy_helper"
	d, known := dataTypes[r.dataType]
	switch {
	case r.isSegment:
		return fault.New(name, "is one segment of a larger tensor, and segments are not joined").WithCure(usePython)
	case r.dataType == typeString:
		return fault.New(name, "holds strings, which have no figures").WithCure(usePython)
	case known:
		return fault.New(name, "values of type %s are not decoded", d.dtype).WithCure(usePython)
	}
	return fault.New(name, "the ONNX data type %d is unknown", r.dataType).WithCure("look for a newer tmorph")
}

func (o *opener) openExternal(
	ctx context.Context, name string, r *record, size int64, dtype tensor.DType, shape tensor.Shape,
) (tensor.Tensor, *defect) {
	offset, offsetErr := strconv.ParseInt(cmp.Or(r.offset, "0"), 10, 64)
	length, lengthErr := strconv.ParseInt(cmp.Or(r.length, "0"), 10, 64)
	switch {
	case r.location == "":
		return nil, o.malformed(name, "lies in another file, and does not say which")
	case offsetErr != nil || lengthErr != nil || offset < 0:
		return nil, o.malformed(name, "has the offset %.40q and the length %.40q", r.offset, r.length)
	case length != 0 && length != size:
		return nil, o.wrongSize(name, r, length, size)
	}
	beside, seen := o.external[r.location]
	if !seen {
		beside.file, beside.err = o.Beside(ctx, r.location)
		o.external[r.location] = beside
	}
	switch {
	case errors.Is(beside.err, fs.ErrNotExist):
		return nil, &defect{fileMissing, fault.From(beside.err)}
	case beside.err != nil:
		return nil, &defect{fileRefused, fault.From(beside.err)}
	case offset > beside.file.Size()-size:
		short := fault.New(beside.file.Name(), "the file is cut off after %s bytes, before the end of tensor %q",
			humanize.Comma(beside.file.Size()), name)
		return nil, &defect{fileTooShort, short.WithCure(format.DownloadAgain)}
	}
	return o.storedIn(beside.file, offset, dtype, shape), nil
}
